-- One row per closed itemset and item outside it. Later items extend it; earlier ones only serve to detect duplicates.
select
    {{ first_id - 1 }} + row_number() over (order by extensions.parent, extensions.item) as id,
    extensions.parent,
    extensions.sibling,
    extensions.item,
    extensions.count,
    case when extensions.item > closed_itemsets.item then list_append(closed_itemsets.items, extensions.item) end as items,
    extensions.item > closed_itemsets.item as is_extended
from {{ extensions }} as extensions
join {{ closed_itemsets }} as closed_itemsets on closed_itemsets.id = extensions.parent
where not extensions.is_perfect
