-- One row per frequent item.
with counts as (
    select item, count(*) as count
    from {{ baskets.basket_items }}
    group by item
    having count(*) >= {{ search.min_count }}
)

select cast(item as bigint) as id, cast(0 as bigint) as parent, item, 1 as size, count, [item] as items
from counts
{% if baskets.layout.groups %}
join {{ search.thresholds }} as thresholds on thresholds.id = counts.item and counts.count >= thresholds.min_count
{% endif %}
