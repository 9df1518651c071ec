-- One row per itemset that is a side of a rule, with its items' names, numbered in the order of those.
{# Where names can repeat, the items' keys break the ties. #}
{% set names_can_repeat = baskets.layout.has_labels or baskets.layout.groups %}
with members as (
    select id, unnest(items) as item
    from {{ itemsets }}
    where id in (select antecedent from {{ rules }} union all select consequent from {{ rules }})
),

names as (
    select members.id, list_sort(list(items.name)) as items{% if names_can_repeat %}, min(grp) as grp, list_sort(list(items.item)) as item_keys{% endif %}
    from members
    join {{ baskets.items }} as items on items.id = members.item
    group by members.id
)

select id, items, text, row_number() over (order by text, items{% if names_can_repeat %}, grp, item_keys{% endif %}) - 1 as number
from (select *, array_to_string(items, ', ') as text from names) as sides
