-- One row per closed itemset first reached in this round: an itemset plus its perfect extensions.
with perfect as (
    select parent, min(item) as first, list(item) as items
    from {{ extensions }}
    where is_perfect
    group by parent
),

extensible as (
    select distinct parent
    from {{ extensions }}
    where not is_perfect
)

select
    level.id,
    level.item,
    level.count,
    case when perfect.parent is null then level.items else list_concat(level.items, perfect.items) end as items,
    extensible.parent is null as is_maximal
from {{ level }} as level
left join perfect on perfect.parent = level.id
left join extensible on extensible.parent = level.id
where level.is_extended and (perfect.first is null or perfect.first > level.item)
