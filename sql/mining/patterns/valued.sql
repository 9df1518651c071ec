-- One row per itemset that covers enough value: that of its own items, in the baskets that hold them all.
with cover as (
{{ cover }}
),

members as (
    select id, unnest(items) as item
    from {{ sets }}
),

worth as (
    select members.id, cast(coalesce(sum(cast(lines.value as decimal(38, 6))), 0) as double) as value
    from cover
    join members on members.id = cover.id
    join {{ baskets.coded }} as lines on lines.basket = cover.basket and lines.item = members.item
    group by members.id
)

select sets.*, worth.value as value
from {{ sets }} as sets
join worth on worth.id = sets.id
{% if options.min_value is not none %}
where worth.value >= {{ options.min_value }}
{% endif %}
