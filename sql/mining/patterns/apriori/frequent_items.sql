-- One row per item that is in enough baskets.
select item, count(*) as count
from {{ baskets.basket_items }}
group by item
{% with first_item = "item" | name %}
{% include "mining/patterns/apriori/is_frequent.sql" %}
{% endwith %}
