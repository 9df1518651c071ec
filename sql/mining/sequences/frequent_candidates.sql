-- One row per candidate that occurs in at least min_count sequences.
with counts as (
    select pattern as id, count(distinct sequence) as count
    from {{ occurrences }}
    group by pattern
)

select candidates.*, counts.count
from {{ candidates }} as candidates
join counts using (id)
where counts.count >= {{ min_count }}
