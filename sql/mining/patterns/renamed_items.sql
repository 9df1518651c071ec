-- One row per numbered item, named as if the added lines had been there from the start.
with named as (
    {{ named }}
)

select items.* replace (named.label as label, named.name as name)
from {{ items }} as items
join named on named.item = items.item
