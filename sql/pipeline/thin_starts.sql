-- One row per pair of loads where the later goes on past the earlier, but has fewer rows on its first day than it replaces.
with timed as (
    select _file, {{ time }} as time, hash({{ columns | names }}) as checksum from ({{ rows }})
),

spans as (
    select _file, min(time) as first, max(time) as last from timed group by _file
),

pairs as (
    select winner, loser, later.first
    from (select unnest([{{ winners }}]) as winner, unnest([{{ losers }}]) as loser)
    join spans as later on later._file = winner
    join spans as earlier on earlier._file = loser
    where later.last > earlier.last
),

first_days as (
    select winner, loser, count(*) filter (_file = winner) as brought, count(*) filter (_file = loser) as replaced
    from (select *, unnest([winner, loser]) as _file from pairs)
    join timed using (_file)
    where cast(time as date) = cast(first as date) and time >= first
    group by winner, loser, checksum
)

select winner, loser
from first_days
group by winner, loser
having sum(replaced) > sum(brought)
    {% if needs_repeat %}
    -- Without times, only a repeated row shows that the export began within the day.
    and bool_or(brought > 0 and replaced > 0)
    {% endif %}
order by all
