-- One row per pair and block of its first item's baskets, with a bit for each basket that holds both.
{% set block = bits * words | length %}
with pairs as (
    select id, cast(parent as integer) as parent, item
    from {{ level }}
    where id in (select parent from {{ candidates }} union all select sibling from {{ candidates }})
),

numbered as (
    select basket, item, cast(row_number() over (partition by item order by basket) - 1 as integer) as place
    from {{ baskets.contents }}
    where item in (select parent from pairs)
),

partners as (
    select basket, item
    from {{ baskets.contents }}
    where item in (select item from pairs)
),

hits as (
    select
        pairs.id,
        pairs.parent,
        a.place // {{ block }} as block,
        a.place % {{ block }} // {{ bits }} as word,
        cast(1 as bigint) << (a.place % {{ bits }}) as bit
    from numbered as a
    join partners as b on b.basket = a.basket{% if ordered %} and a.item < b.item{% endif %}

    join pairs on pairs.parent = a.item and pairs.item = b.item
)

select
    id,
    parent,
    block
    {% for word in words %}
    , bit_or(case when word = {{ word }} then bit else 0 end) as bits_{{ word }}
    {% endfor %}
from hits
group by id, parent, block
