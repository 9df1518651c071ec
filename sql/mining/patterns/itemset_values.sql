-- One row per itemset with enough value: the total on its own lines, in the baskets that contain all its items.
with itemset_baskets as (
    {{ itemset_baskets }}
),

members as (
    select id, unnest(items) as item
    from {{ itemsets }}
),

totals as (
    select members.id, cast(coalesce(sum(cast(lines.value as decimal(38, 6))), 0) as double) as value
    from itemset_baskets
    join members on members.id = itemset_baskets.id
    join {{ baskets.encoded_lines }} as lines on lines.basket = itemset_baskets.basket and lines.item = members.item
    group by members.id
)

select itemsets.*, totals.value as value
from {{ itemsets }} as itemsets
join totals on totals.id = itemsets.id
{% if options.min_value is not none %}
where totals.value >= {{ options.min_value }}
{% endif %}
