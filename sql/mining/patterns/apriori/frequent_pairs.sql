-- One row per pair of frequent items that are together in enough baskets.
select a.item as item_1, b.item as item_2, count(*) as count
from {{ baskets.basket_items }} as a
join {{ baskets.basket_items }} as b on b.basket = a.basket and b.item > a.item
where a.item in (select item from {{ frequent_items }}) and b.item in (select item from {{ frequent_items }})
{% if search.last_required_item is not none %}
    and a.item <= {{ search.last_required_item }}  -- required items have the lowest numbers
{% endif %}
{% if baskets.ancestor_pairs %}
    and (a.item, b.item) not in (select first, second from {{ baskets.ancestor_pairs }})
{% endif %}
group by a.item, b.item
{% with first_item = "item" | name("a") %}
{% include "mining/patterns/apriori/is_frequent.sql" %}
{% endwith %}
