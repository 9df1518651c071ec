-- One row per itemset, with its new count.
with counted as (
    select
        tree.id,
        tree.parent,
        tree.item,
        tree.size,
        {% if add_to_counts %}tree.count + {% endif %}coalesce(counts.count, 0) as count,
        tree.items
    from {{ tree }} as tree
    left join {{ counts }} as counts on counts.id = tree.id
)

select *
from counted
where count >= {{ min_count }}
