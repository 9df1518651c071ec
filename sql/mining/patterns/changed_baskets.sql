-- One row per item of a basket that has new lines, and whether the basket had it before.
with signed_lines as (
    select basket, item, 1 as lines
    from {{ lines }}
    where basket in (select basket from {{ added }})
    union all
    select basket, item, -1 as lines
    from {{ added }}
)

select dense_rank() over (order by basket) as basket, item, sum(lines) > 0 as was_counted
from signed_lines
group by signed_lines.basket, item
