-- One row per itemset of {{ size }} items whose parent is in the tree. Its id is null if it is not in the tree itself.
with counts as (
    select parent, item, sum(weight) as count, count(case when weight > 0 then 1 end) as added_count
    from {{ extended }}
    group by parent, item
)

select tree.id, cast(counts.count as bigint) as count, counts.added_count
from counts
left join {{ tree }} as tree on tree.size = {{ size }} and tree.parent = counts.parent and tree.item = counts.item
