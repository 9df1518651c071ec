-- A from clause: one row of `counts` per `parent` and `sibling` that are frequent together in their group.
from counts
join {{ level }} as parent on parent.id = counts.parent
join {{ level }} as sibling on sibling.id = counts.sibling
{% if baskets.layout.groups %}
join {{ baskets.limits }} as limits on limits.id = sibling.item and counts.count >= limits.needed
{% endif %}
