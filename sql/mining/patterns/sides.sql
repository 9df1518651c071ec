-- One row per side of a rule, numbered in the order of its names.
with named as (
{{ named }}
)

select named.*, row_number() over (order by named.text, named.items{% if baskets.layout.has_labels or baskets.layout.groups %}, keys.grp, keys.items{% endif %}) - 1 as place
from named
{% if baskets.layout.has_labels or baskets.layout.groups %}
join (
    select members.id, min(items.grp) as grp, list_sort(list(items.item)) as items
    from (select id, unnest(items) as item from {{ sets }}) as members
    join {{ baskets.items }} as items on items.id = members.item
    group by members.id
) as keys on keys.id = named.id
{% endif %}
