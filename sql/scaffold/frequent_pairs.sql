-- One row per frequent pair of items in a sample: the baskets with the pair, with its rarer item, and in all; and its lift.
with basket_items as (
    select distinct basket, item
    from ({{ lines }})
    where basket is not null and hash(basket) % {{ sample_every }} = 0
),

frequent_items as (
    select item, count(*) as baskets, row_number() over (order by count(*) desc, item) as rank
    from basket_items
    where item is not null
    group by item
    qualify rank <= {{ items }}
),

ranked as (
    select basket, rank, baskets
    from basket_items
    join frequent_items using (item)
)

select
    count(*) as together,
    min(rare.baskets) as rarer,
    any_value(total.baskets) as all_baskets,
    together / rarer * all_baskets / min(frequent.baskets) as lift
from ranked as frequent
cross join (select count(distinct basket) as baskets from basket_items) as total
join ranked as rare on rare.basket = frequent.basket and rare.rank > frequent.rank
group by frequent.rank, rare.rank
having together > 1
order by together desc, rarer
limit {{ pairs }}
