-- One row per pair of loads whose identical rows are an overlap of two exports, and not chance. The largest is first.
with times as (
    select _file, time, count(*) as size
    from {{ rows }}
    where _file in (select unnest([later, earlier]) from {{ pairs }} where may_share_stretch)
    group by _file, time
),

stretches as (
    select
        later,
        earlier,
        sum(size) filter (_file = later) as later_size,
        sum(size) filter (_file = earlier) as earlier_size
    from (select *, unnest([later, earlier]) as _file from {{ pairs }} where may_share_stretch)
    join times using (_file)
    where time between since and until
    group by later, earlier
)

select later, earlier, repeated
from {{ pairs }}
left join stretches using (later, earlier)
where is_most_of_day
    -- Most of the rows of both, in the stretch of time that they share.
    or repeated * 2 > greatest(later_size, earlier_size)
    -- Or as many rows in both, of which up to half have been corrected.
    or is_rolling and later_size = earlier_size and repeated * 2 >= later_size
    -- One ends with the rows that the other begins with.
    or (open_later and close_earlier or close_later and open_earlier) and (repeated > 1 or just_touch)
    -- A fact need not store rows in their file's order, so a longer run at one end of the new file is enough.
    or repeated > 2 and (open_later and not open_earlier or close_later and not close_earlier)
order by repeated desc, later
