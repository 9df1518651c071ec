-- One row per pair and block of its first item's baskets, with a bit for each basket that contains both.
{% set block = bits * words | length %}
{% set span = baskets.item_count + 1 %}
with pairs as (
    select id, parent, item, parent * {{ span }} + item as pair
    from {{ level }}
    where id in (select parent from {{ candidates }} union all select sibling from {{ candidates }})
),

numbered as (
    select basket, item, cast(row_number() over (partition by item order by item) - 1 as integer) as position
    from {{ basket_items }}
    where item in (select parent from pairs)
),

first_items as (
    select
        basket,
        item,
        position // {{ block }} as block,
        position % {{ block }} // {{ bits }} as word,
        cast(1 as bigint) << (position % {{ bits }}) as bit
    from numbered
),

second_items as (
    select basket, item
    from {{ basket_items }}
    where item in (select item from pairs)
),

occurrences as (
    select pairs.id, pairs.parent, a.block, a.word, a.bit
    from first_items as a
    join second_items as b on b.basket = a.basket{% if ordered %} and a.item < b.item{% endif %}
    join pairs on pairs.pair = cast(a.item as bigint) * {{ span }} + b.item
)

select
    id,
    parent,
    block,
    {% for word in words %}
    bit_or(case when word = {{ word }} then bit else 0 end) as bits_{{ word }}{% if not loop.last %},{% endif %}
    {% endfor %}
from occurrences
group by id, parent, block
{% for batch in long_words | batch(words | length) %}
union all
-- The long baskets have the same bits for every item, in blocks below 0.
select
    pairs.id,
    pairs.parent,
    {{ -loop.index }},
    {% for word in words %}
    {% if word < batch | length %}a.word_{{ batch[word] }} & b.word_{{ batch[word] }}{% else %}0{% endif %}{% if not loop.last %},{% endif %}
    {% endfor %}
from pairs
join {{ long_bitmaps }} as a on a.item = pairs.parent
join {{ long_bitmaps }} as b on b.item = pairs.item
{% endfor %}
