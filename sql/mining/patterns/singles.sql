-- One row per frequent item.
with counts as (
    select item, count(*) as count
    from {{ baskets.contents }}
    group by item
    having count(*) >= {{ query.min_count }}
)

select cast(item as bigint) as id, cast(0 as bigint) as parent, item, 1 as size, count, [item] as items
from counts
{% if baskets.layout.groups %}
join {{ baskets.limits }} as limits on limits.id = counts.item and counts.count >= limits.needed
{% endif %}
