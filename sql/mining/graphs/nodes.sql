-- One row per node, numbered from 0 in the order of its value.
with ends as (
    select source as node from {{ links }}
    union
    select target from {{ links }}
)

select cast(row_number() over (order by node) - 1 as integer) as id, node
from ends
where node is not null
