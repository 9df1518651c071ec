-- One row per itemset, with its items' names as a sorted list and as text.
with members as (
    select id, unnest(items) as item
    from {{ sets }}
),

lists as (
    select members.id, list_sort(list(items.name)) as items
    from members
    join {{ baskets.items }} as items on items.id = members.item
    group by members.id
)

select id, items, array_to_string(items, ', ') as text
from lists
