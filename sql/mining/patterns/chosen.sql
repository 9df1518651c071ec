-- One row per itemset that meets the options on size, items and support by level.
select
    sets.id,
    sets.size,
    sets.count,
    sets.items,
    {% if baskets.layout.groups %}
    limits.grp,
    limits.total
    {% else %}
    1 as grp,
    cast({{ baskets.total }} as bigint) as total
    {% endif %}
from {{ sets }} as sets
{% if baskets.layout.groups %}
join {{ baskets.limits }} as limits on limits.id = sets.item
{% endif %}
where sets.size >= {{ options.min_size }}
{% if options.max_size %}
and sets.size <= {{ options.max_size }}
{% endif %}
{% if options.containing %}
and sets.id in (
    select id
    from (select id, unnest(items) as member from {{ sets }}) as members
    where member in ({{ baskets.ids(options.containing) }})
)
{% endif %}
{% if options.level_support %}
and sets.id in (
    select members.id
    from (select id, count, unnest(items) as member from {{ sets }}) as members
    join {{ baskets.limits }} as limits on limits.id = members.member and members.count >= limits.bar
)
{% endif %}
