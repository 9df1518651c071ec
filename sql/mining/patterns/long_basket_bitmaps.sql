-- One row per item of a long basket, with a bit for each long basket that contains it.
with words as (
    select
        item,
        position // {{ bits }} as word,
        count(*) as baskets,
        bit_or(cast(1 as bigint) << (position % {{ bits }})) as bits
    from {{ basket_items }} as basket_items
    join {{ long_baskets }} as long_baskets on long_baskets.basket = basket_items.basket
    group by item, position // {{ bits }}
)

select
    item,
    {% for word in words %}
    bit_or(case when word = {{ word }} then bits else 0 end) as word_{{ word }},
    {% endfor %}
    cast(sum(baskets) as bigint) as baskets
from words
group by item
