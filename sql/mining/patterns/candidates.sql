-- One row per pair of siblings whose union has no subset that is known to be infrequent.
select a.id as parent, b.id as sibling
from {{ level }} as a
join {{ level }} as b on b.parent = a.parent and a.item < b.item
{% if other_subsets %}
join {{ other_subsets }} as other_subsets on other_subsets.itemset = a.id
join {{ level }} as subset on subset.parent = other_subsets.rest and subset.item = b.item
{% if size > 3 %}
group by a.id, b.id
having count(*) = {{ size - 2 }}
{% endif %}
{% endif %}
