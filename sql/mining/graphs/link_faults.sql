-- One row: how many links have a NULL end, are loops, or have an unusable weight, and one of the last kind.
with judged as (
    select *, source <> target and not coalesce(isfinite(weight) and weight >= 0, false) as is_bad
    from {{ links }}
)

select
    count(*) filter (source is null or target is null),
    count(*) filter (source = target),
    count(*) filter (is_bad),
    min(case when is_bad then concat(source, ' to ', target, ': ', coalesce(cast(weight as text), 'NULL')) end)
from judged
