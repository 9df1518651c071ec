-- One row: by how many values the decimal point leads the comma, and a date that shows the order of day and month.
with fields as (
{{ fields }}
)

select
    0
    {% for position in numbers %}
    + sum(case when contains(f{{ position }}, '.') or contains(f{{ position }}, ',') then
        regexp_full_match(f{{ position }}, {{ spelling.NUMBER["."] }})::integer
        - regexp_full_match(f{{ position }}, {{ spelling.NUMBER[","] }})::integer
    else 0 end)
    {% endfor %}
    as lead,
    coalesce(
        {% for position in dates %}
        min(f{{ position }}) filter (where regexp_full_match(f{{ position }}, {{ "|".join(spelling.ORDER_PROOF.values()) }})),
        {% endfor %}
        null
    ) as proof
from fields
