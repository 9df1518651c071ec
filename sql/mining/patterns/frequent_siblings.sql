{# A from clause: one row of `counts` per `parent` and `sibling` that are frequent together in their group. #}
from counts
join {{ level }} as parent on parent.id = counts.parent
join {{ level }} as sibling on sibling.id = counts.sibling
{% if baskets.layout.groups %}
join {{ search.thresholds }} as thresholds on thresholds.id = sibling.item and counts.count >= thresholds.min_count
{% endif %}
