-- One row per node and period in which it has edges, with their weight. Periods are numbered from 1.
with ends as (
    select unnest([source, target]) as node, group_key as period, weight
    from {{ links }}
    where source <> target and weight > 0 and group_key is not null
)

select
    node,
    period,
    dense_rank() over (order by period) as period_number,
    fsum(weight) as weight,
    fsum(weight * weight) as sum_of_squares
from ends
group by node, period
