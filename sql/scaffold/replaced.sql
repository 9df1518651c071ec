-- One row: how many rows would be lost if the last file with a day replaced the others for that day.
with copies as (
    select cast({{ day }} as date) as day, hash({{ columns | names }}) as print, _file, count(*) as times
    from {{ rows }}
    group by 1, 2, 3
),

ranked as (
    select *, _file = max(_file) over (partition by day) as is_last
    from copies
)

select sum(lost)
from (
    select max(times) - coalesce(max(times) filter (is_last), 0) as lost
    from ranked
    group by day, print
)
