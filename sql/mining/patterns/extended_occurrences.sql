-- One row per basket, itemset of the tree in it, and later item of that basket.
{% if occurrences %}
select occurrences.id as parent, basket_items.item, basket_items.basket, basket_items.weight
from {{ occurrences }} as occurrences
join {{ basket_items }} as basket_items on basket_items.basket = occurrences.basket and basket_items.item > occurrences.item
{% if baskets.ancestor_pairs %}
where not exists (
    select 1
    from {{ baskets.ancestor_pairs }} as ancestor_pairs
    where ancestor_pairs.second = basket_items.item and list_contains(occurrences.items, ancestor_pairs.first)
)
{% endif %}
{% else %}
select 0 as parent, item, basket, weight
from {{ basket_items }}
{% endif %}
