-- One row per itemset that is left of a wanted one without its wanted items.
with tails as (
    select distinct list_filter(items, lambda each: each > {{ query.roots }}) as items
    from {{ wanted }}
    where item > {{ query.roots }}
),

numbered as (
    select {{ last_id }} + row_number() over (order by items) as id, cast(len(items) as integer) as size, items
    from tails
)

select tail.id, coalesce(parent.id, 0) as parent, tail.items[tail.size] as item, tail.size, tail.items
from numbered as tail
left join numbered as parent on parent.items = tail.items[1:tail.size - 1]
