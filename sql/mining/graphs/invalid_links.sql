-- One row: how many links have a NULL end, are self-loops, weigh 0 or have an invalid weight, and an example of the last.
with checked as (
    select *, source <> target and not coalesce(isfinite(weight) and weight >= 0, false) as is_bad
    from {{ links }}
)

select
    count(*) filter (source is null or target is null) as null_ends,
    count(*) filter (source = target) as self_loops,
    count(*) filter (source <> target and weight = 0) as zero_weights,
    count(*) filter (is_bad) as bad_weights,
    min(case when is_bad then concat(source, ' to ', target, ': ', coalesce(cast(weight as text), 'NULL')) end) as example
from checked
