-- One row per item of a long basket, with a bit for each long basket that holds it.
with words as (
    select
        item,
        place // {{ bits }} as word,
        count(*) as baskets,
        bit_or(cast(1 as bigint) << (place % {{ bits }})) as bits
    from {{ contents }} as contents
    join {{ places }} as places on places.basket = contents.basket
    group by item, place // {{ bits }}
)

select
    item,
    cast(sum(baskets) as bigint) as baskets
    {% for word in words %}
    , bit_or(case when word = {{ word }} then bits else 0 end) as word_{{ word }}
    {% endfor %}
from words
group by item
