-- One row per pair of siblings whose union has no subset that is known to be infrequent.
select a.id as parent, b.id as sibling
from {{ level }} as a
join {{ level }} as b on b.parent = a.parent and a.item < b.item
{% if others %}
join {{ others }} as others on others.itemset = a.id
join {{ level }} as subset on subset.parent = others.rest and subset.item = b.item
{% if size > 3 %}
group by a.id, b.id
having count(*) = {{ size - 2 }}
{% endif %}
{% endif %}
