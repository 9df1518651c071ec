-- One row per fact: its size, and the time of its latest row.
{% for (schema, table), time in facts %}
{% if not loop.first %}union all{% endif %}

select {{ schema ~ "." ~ table }} as fact, count(*) as rows, cast(max({{ time and time | name }}) as varchar) as latest
from {{ table | name(schema) }}
{% endfor %}
