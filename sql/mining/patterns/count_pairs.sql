-- One row per pair of items that share enough baskets.
select a.item as parent, b.item as sibling, count(*) as count
from {{ baskets.contents }} as a
join {{ baskets.contents }} as b on a.basket = b.basket and a.item {% if ordered %}<{% else %}<>{% endif %} b.item
{% if query.roots is not none %}
where a.item <= {{ query.roots }}
{% endif %}
group by a.item, b.item
having count(*) >= {{ query.min_count }}
