-- One row per closed itemset and item outside it. Only later items grow it; earlier ones test its closure.
select
    {{ first_id - 1 }} + row_number() over (order by extensions.parent, extensions.item) as id,
    extensions.parent,
    extensions.sibling,
    extensions.item,
    extensions.count,
    case when extensions.item > closures.item then list_append(closures.items, extensions.item) end as items,
    extensions.item > closures.item as grows
from {{ extensions }} as extensions
join {{ closures }} as closures on closures.id = extensions.parent
where not extensions.is_perfect
