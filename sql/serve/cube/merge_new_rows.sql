-- One row per group of an aggregate, with the fact's new rows added in.
select
    {% for column in columns %}
    {{ column | name }},
    {% endfor %}
    {% for name, value in terms.items() %}
    {{ value }} as {{ name | name }}{% if not loop.last %},{% endif %}

    {% endfor %}
from (
from {{ table }}
union all by name
(
{{ new }}
)
)
group by all
