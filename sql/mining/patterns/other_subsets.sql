-- One row per itemset and subset of it with one item fewer, other than its parent.
select id as itemset, sibling as rest
from {{ level }}
{% if other_subsets %}
union all
select level.id, subset.id
from {{ level }} as level
join {{ other_subsets }} as other_subsets on other_subsets.itemset = level.parent
join {{ shorter }} as subset on subset.parent = other_subsets.rest and subset.item = level.item
{% endif %}
