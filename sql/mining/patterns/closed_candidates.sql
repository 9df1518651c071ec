-- One row per itemset to be extended and sibling of it.
select a.id as parent, b.id as sibling
from {{ level }} as a
join {{ level }} as b on b.parent = a.parent and b.id <> a.id
where a.is_extended
