-- One row per group, with its measures.
select
    {% for key in keys %}
    {{ key | name }},
    {% endfor %}
    {% for name, value in values.items() %}
    {{ value }} as {{ name | name }}{% if not loop.last %},{% endif %}

    {% endfor %}
from {{ cells }}
