-- One row per basket among the {{ count }} longest, numbered from 0.
with longest as (
    select basket
    from {{ basket_items }}
    group by basket
    order by count(*) desc, basket
    limit {{ count }}
)

select basket, cast(row_number() over (order by basket) - 1 as integer) as position
from longest
