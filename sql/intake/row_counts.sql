-- One row per file that has rows: how many were loaded, collapsed or rejected.
with scanned as (
    select _file, count(*) as count
    from {{ rows }}
    group by _file
),

causes as (
    select
        _file,
        count(*) as count,
        count(*) filter (where cause = 'duplicate') as collapsed
    from {{ excluded }}
    group by _file
)

select
    _file,
    scanned.count - coalesce(causes.count, 0),
    coalesce(collapsed, 0),
    coalesce(causes.count - collapsed, 0)
from scanned
left join causes using (_file)
