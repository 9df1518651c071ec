-- One row per itemset, numbered. Its parent is the itemset without its last item.
with itemsets as (
    select {% if last_id %}{{ last_id }} + {% endif %}row_number() over (order by items) as id, cast(len(items) as integer) as size, items, count
    from (
        {{ itemsets }}
    ) as found
)

select child.id, coalesce(parent.id, 0) as parent, child.items[child.size] as item, child.size, child.count, child.items
from itemsets as child
left join itemsets as parent on parent.items = child.items[1:child.size - 1]
