-- One row per point of the precision-recall curve: the first and last threshold in each small step of recall.
with thresholds as (
    select {{ probability }} as threshold, count(*) as rows, count(*) filter ({{ is_positive }}) as positives
    from {{ predictions }}
    where {{ fold }} is not null
    group by {{ probability }}
),

curve as (
    select
        threshold,
        sum(positives) over down / sum(positives) over () as recall,
        sum(positives) over down / sum(rows) over down as precision
    from thresholds
    window down as (order by threshold desc)
)

select *
from curve
window step as (partition by floor(recall * {{ steps }}))
qualify threshold in (max(threshold) over step, min(threshold) over step)
order by threshold desc
