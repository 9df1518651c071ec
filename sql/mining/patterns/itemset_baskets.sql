-- One row per itemset and basket that contains it. Only baskets with its first two items are checked.
with itemsets as (
    select id, size, items, items[1] as first, items[least(size, 2)] as second
    from {{ itemsets }}
),

pair_baskets as (
    select pairs.first, pairs.second, a.basket
    from {{ baskets.basket_items }} as a
    join {{ baskets.basket_items }} as b on b.basket = a.basket
    join (select distinct first, second from itemsets) as pairs on pairs.first = a.item and pairs.second = b.item
),

basket_lists as (
    select basket, list(item) as items
    from {{ baskets.basket_items }}
    group by basket
)

select itemsets.id, pair_baskets.basket
from itemsets
join pair_baskets on pair_baskets.first = itemsets.first and pair_baskets.second = itemsets.second
join basket_lists on basket_lists.basket = pair_baskets.basket
where itemsets.size <= 2 or list_has_all(basket_lists.items, itemsets.items)
