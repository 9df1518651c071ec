-- One row per pair of items that is frequent in the long baskets alone.
with frequent_items as (
    select *
    from {{ long_bitmaps }}
    where baskets >= {{ search.min_count }}
)

select a.item as parent, b.item as sibling
from frequent_items as a
join frequent_items as b on a.item {% if ordered %}<{% else %}<>{% endif %} b.item
where (
    {{ shared_long_baskets }}
) >= {{ search.min_count }}
{% if search.last_required_item is not none %}
    and a.item <= {{ search.last_required_item }}
{% endif %}
limit {{ max_rows }}
