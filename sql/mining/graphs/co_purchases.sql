-- One row per pair of items bought together within a `group_key`, weighted by their baskets; and one per item, with no target.
with pairs as (
    select a.group_key, a.item as source, b.item as target, cast(count(*) as double) as weight
    from {{ lines }} as a
    join {{ lines }} as b on a.basket = b.basket and a.group_key is not distinct from b.group_key and a.item < b.item
    group by all
    having count(*) >= {{ min_baskets }}
)

select *, null as label from pairs
union all
select distinct group_key, item, null, null, null from {{ lines }}
