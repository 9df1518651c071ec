-- One row: how many customers there are, and how many of them differ in their last day or number of rows.
select count(*), count(distinct (last_day, size))
from (
    select max(cast({{ time and time | name }} as date)) as last_day, count(*) as size
    from {{ rows }} as _input
    group by {{ customer | name("_input") }}
)
