-- One row per itemset and basket that holds it. Only baskets with its first two items are looked at.
with anchored as (
    select id, size, items, items[1] as first, items[least(size, 2)] as second
    from {{ sets }}
),

anchors as (
    select pairs.first, pairs.second, a.basket
    from {{ baskets.contents }} as a
    join {{ baskets.contents }} as b on b.basket = a.basket
    join (select distinct first, second from anchored) as pairs on pairs.first = a.item and pairs.second = b.item
),

whole as (
    select basket, list(item) as items
    from {{ baskets.contents }}
    group by basket
)

select anchored.id, anchors.basket
from anchored
join anchors on anchors.first = anchored.first and anchors.second = anchored.second
join whole on whole.basket = anchors.basket
where anchored.size <= 2 or list_has_all(whole.items, anchored.items)
