-- One row per column and table that have values in common, both by index: the column's distinct values,
-- how many of them are keys of the table, and the table's number of keys.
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
with column_values as ({{ values_of(columns) }}),

key_values as ({{ values_of(keys) }})

select column_values.id, key_values.id, column_values.size, count(*), key_values.size
from column_values
join key_values on key_values.value = column_values.value
group by all
