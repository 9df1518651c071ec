-- One row per itemset and further item with which it stays frequent. A perfect item is in all its baskets.
with counts as (
{{ counts }}
)

select
    parent.id as parent,
    sibling.id as sibling,
    sibling.item,
    counts.count,
    counts.count = parent.count as is_perfect
from counts
join {{ level }} as parent on parent.id = counts.parent
join {{ level }} as sibling on sibling.id = counts.sibling
{% if baskets.layout.groups %}
join {{ baskets.limits }} as limits on limits.id = sibling.item and counts.count >= limits.needed
{% endif %}
