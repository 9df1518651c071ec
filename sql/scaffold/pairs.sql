-- One row per pair of items that is among the commonest in a sample: its baskets, its rarer item's, and all baskets.
with held as (
    select distinct basket, item
    from ({{ lines }})
    where basket is not null and hash(basket) % {{ every }} = 0
),

common as (
    select item, count(*) as baskets, row_number() over (order by count(*) desc, item) as rank
    from held
    where item is not null
    group by item
    qualify rank <= {{ items }}
),

ranked as (
    select basket, rank, baskets
    from held
    join common using (item)
)

select count(*) as together, min(rare.baskets) as rarer, (select count(distinct basket) from held)
from ranked as frequent
join ranked as rare on rare.basket = frequent.basket and rare.rank > frequent.rank
group by frequent.rank, rare.rank
having together > 1
order by together desc, rarer
limit {{ pairs }}
