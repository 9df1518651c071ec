-- One row per item of a basket that has gained lines, and whether the basket had it before.
with touched as (
    select basket, item, 1 as lines
    from {{ lines }}
    where basket in (select basket from {{ added }})
    union all
    select basket, item, -1 as lines
    from {{ added }}
)

select dense_rank() over (order by basket) as basket, item, sum(lines) > 0 as was_there
from touched
group by touched.basket, item
