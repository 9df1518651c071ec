-- One row per candidate that enough sequences hold.
with counts as (
    select pattern as id, count(distinct sequence) as count
    from {{ occurrences }}
    group by pattern
)

select candidates.*, counts.count
from {{ candidates }} as candidates
join counts using (id)
where counts.count >= {{ min_count }}
