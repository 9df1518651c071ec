-- One row per row of the fact, with columns from the dimensions it refers to.
select
    {% for column in columns %}
    {{ column.source_name | name(column.alias) }} as {{ column.name | name }}{% if not loop.last %},{% endif %}

    {% endfor %}
from {{ fact }} as _fact
{% for join in joins %}
left join {{ join.link.table }} as {{ join.alias | name }} on {{ join.link.role_key | name(join.parent) }} = {{ join.link.surrogate | name(join.alias) }}
{% endfor %}
{% if files is not none %}
where _fact._file in ({{ files or none }})
{% endif %}
