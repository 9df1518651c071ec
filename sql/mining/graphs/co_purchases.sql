-- One row per pair of items bought together within a `group_key`, weighted by their {% if by_lift %}lift{% else %}baskets{% endif %}; and one per item, with no target.
with pairs as (
    select a.group_key, a.item as source, b.item as target, cast(count(*) as double) as weight
    from {{ lines }} as a
    join {{ lines }} as b on a.basket = b.basket and a.group_key is not distinct from b.group_key and a.item < b.item
    group by all
    having count(*) >= {{ min_baskets }}
)

{% if by_lift %}
select group_key, source, target, weight * baskets / (a.count * b.count) as weight, null as label
from pairs
join (select item, count(*) as count from {{ lines }} group by item) as a on a.item = source
join (select item, count(*) as count from {{ lines }} group by item) as b on b.item = target
cross join (select count(distinct basket) as baskets from {{ lines }})
{% else %}
select *, null as label from pairs
{% endif %}
union all
select distinct group_key, item, null, null, null from {{ lines }}
