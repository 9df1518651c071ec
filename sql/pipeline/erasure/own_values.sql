-- One row per column of a dimension and value in it that only erased members have.
with cells as (
    select
        unnest([{{ columns }}]) as column_name,
        unnest([{% for column in columns %}cast({{ column | name }} as varchar), {% endfor %}]) as value,
        coalesce({{ is_erased }}, false) as is_erased
    from {{ table }}
)

select column_name, value
from cells
where value in (select value from cells where is_erased)
group by column_name, value
having bool_and(is_erased)
