-- One row: how many rows were seen, and how many are kept.
select coalesce(sum(seen), 0) as seen, coalesce(sum(kept), 0) as kept
from (
    select max(number) as seen, count(*) filter (slot > 0) as kept
    from {{ slots }}
    group by stratum
)
