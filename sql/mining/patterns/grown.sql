-- One row per basket, known itemset in it, and later item of that basket.
{% if cover %}
select cover.id as parent, contents.item, contents.basket, contents.weight
from {{ cover }} as cover
join {{ contents }} as contents on contents.basket = cover.basket and contents.item > cover.item
{% if baskets.clashes %}
where not exists (
    select 1
    from {{ baskets.clashes }} as clashes
    where clashes.second = contents.item and list_contains(cover.items, clashes.first)
)
{% endif %}
{% else %}
select 0 as parent, item, basket, weight
from {{ contents }}
{% endif %}
