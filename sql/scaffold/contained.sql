-- One row: how many distinct values a column has, how many of them are keys of the parent, and how many keys that has.
with used as (
    select cast(value as varchar) as value
    from (select distinct {{ column | name }} as value from {{ child }})
),

offered as (
    select distinct cast({{ key | name }} as varchar) as value
    from {{ parent }}
)

select count(used.value), count(offered.value), (select count(*) from offered)
from used
left join offered on offered.value = used.value
