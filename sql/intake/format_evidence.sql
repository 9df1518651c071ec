-- One row: how many more values parse with a decimal point than with a comma, and a date with an unambiguous order.
with fields as (
{{ fields }}
)

select
    0
    {% for position in numbers %}
    + sum(case when contains(f{{ position }}, '.') or contains(f{{ position }}, ',') then
        regexp_full_match(f{{ position }}, {{ formats.NUMBER["."] }})::integer
        - regexp_full_match(f{{ position }}, {{ formats.NUMBER[","] }})::integer
    else 0 end)
    {% endfor %}
    as point_margin,
    coalesce(
        {% for position in dates %}
        min(f{{ position }}) filter (where regexp_full_match(f{{ position }}, {{ "|".join(formats.UNAMBIGUOUS_DATE.values()) }})),
        {% endfor %}
        null
    ) as unambiguous_date
from fields
