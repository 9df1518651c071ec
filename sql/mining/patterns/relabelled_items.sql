-- One row per numbered item, named as if the added lines had been there from the start.
with labels as (
    select item, min(label) as label
    from {{ added }}
    group by item
)

select items.* replace (
    least(items.label, labels.label) as label,
    coalesce(least(items.label, labels.label), items.name) as name
)
from {{ items }} as items
left join labels on labels.item = items.item
