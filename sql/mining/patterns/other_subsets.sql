-- One row per itemset and subset of it with one item fewer, other than its parent.
select id as itemset, sibling as rest
from {{ level }}
{% if others %}
union all
select level.id, subset.id
from {{ level }} as level
join {{ others }} as others on others.itemset = level.parent
join {{ shorter }} as subset on subset.parent = others.rest and subset.item = level.item
{% endif %}
