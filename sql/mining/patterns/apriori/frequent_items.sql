-- One row per item that is in enough baskets.{% if not baskets.layout.groups %} That is {{ search.min_count }} of the {{ baskets.total }}.{% endif +%}
select item, count(*) as count
from {{ baskets.basket_items }}
group by item
{% with first_item = "item" | name %}
{% include "mining/patterns/apriori/is_frequent.sql" %}
{% endwith %}
