-- One row per column and table that have values in common, both by number: how many distinct values the column has,
-- how many of them are keys of the table, and how many keys that has.
{% macro values_of(columns) %}
select id, value, count(*) over (partition by id) as size
from (
    {% for rows, column in columns %}
    {% if not loop.first %}union all{% endif +%}
    select {{ loop.index0 }} as id, cast(value as varchar) as value
    from (select distinct {{ column | name }} as value from {{ rows }})
    where value is not null
    {% endfor %}
)
{% endmacro %}
with used as ({{ values_of(columns) }}),

offered as ({{ values_of(keys) }})

select used.id, offered.id, used.size, count(*), offered.size
from used
join offered on offered.value = used.value
group by all
