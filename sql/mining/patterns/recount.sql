-- One row per itemset of {{ size }} items whose parent is known. Its id is null if it is not known itself.
with counts as (
    select parent, item, sum(weight) as count, count(case when weight > 0 then 1 end) as gained
    from {{ grown }}
    group by parent, item
)

select tree.id, cast(counts.count as bigint) as count, counts.gained
from counts
left join {{ tree }} as tree on tree.size = {{ size }} and tree.parent = counts.parent and tree.item = counts.item
