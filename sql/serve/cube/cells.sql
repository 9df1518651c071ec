-- One row per group that any partial result has, with the terms of all of them side by side.
select
    {{ keys | names }},
    {% for label in terms %}
    any_value({{ label | name }}) as {{ label | name }}{% if not loop.last %},{% endif %}

    {% endfor %}
from (
    {% for part in parts %}
    {% if not loop.first %}union all by name {% endif %}from {{ part }}
    {% endfor %}
)
group by {{ keys | names }}
