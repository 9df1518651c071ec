-- One row: for each of some fields, a few values that are not missing.
with fields as (
{{ fields }}
)

select
    {% for position in positions %}
    {% set value %}trim(f{{ position }}::varchar){% endset %}
    min({{ value }}, 3) filter (where not list_contains([{{ nulls }}], lower({{ value }}))),
    {% endfor %}
from fields
