-- One row: the number of customers, and of distinct pairs of a customer's last day and row count.
select count(*), count(distinct (last_day, size))
from (
    select max(cast({{ time and time | name }} as date)) as last_day, count(*) as size
    from {{ rows }} as _input
    group by {{ customer | name("_input") }}
)
