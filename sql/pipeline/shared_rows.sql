-- One row per pair of loads, one of them new, that hold identical rows: how many, and where in each they stand.
with days as (
    select _file, cast(time as date) as day, count(*) as size, min(time) as first, max(time) as last,
        min(_row) as first_row, max(_row) as last_row
    from {{ rows }}
    group by _file, day
),

spans as (
    select _file, min(first) as first, max(last) as last, min(first_row) as first_row, max(last_row) as last_row
    from days
    group by _file
),

-- Only a day that several loads hold needs a closer look.
distinct_rows as (
    select _file, cast(time as date) as day, time, checksum, count(*) as times, min(_row) as first_row, max(_row) as last_row
    from {{ rows }} as checked
    semi join (select day from days group by day having count(*) > 1) as contested
        on contested.day is not distinct from cast(checked.time as date)
    group by all
),

-- A row is compared with the first load that has it, so that the work is linear in the loads.
compared as (
    select
        *,
        arg_min({'file': _file, 'times': times, 'first_row': first_row, 'last_row': last_row}, _file)
            over (partition by day, checksum) as other
    from distinct_rows
),

matches as (
    from compared
    where _file <> other.file and (_file in ({{ new }}) or other.file in ({{ new }}))
),

by_day as (
    select
        matches._file as later,
        other.file as earlier,
        sum(least(times, other.times)) as repeated,
        repeated > 1 and repeated * 2 > least(own_day.size, other_day.size) as is_most_of_day,
        greatest(own_day.size, other_day.size) as day_size,
        min(time) as first,
        max(time) as last,
        min(matches.first_row) as first_row,
        max(matches.last_row) as last_row,
        min(other.first_row) as other_first_row,
        max(other.last_row) as other_last_row
    from matches
    join days as own_day on own_day._file = matches._file and own_day.day is not distinct from matches.day
    join days as other_day on other_day._file = other.file and other_day.day is not distinct from matches.day
    group by later, earlier, matches.day, own_day.size, other_day.size
)

select
    later,
    earlier,
    cast(sum(repeated) as bigint) as repeated,
    bool_or(is_most_of_day) as is_most_of_day,
    -- The stretch of time that both cover, and whether one begins and ends after the other does.
    greatest(own.first, other.first) as since,
    least(own.last, other.last) as until,
    coalesce(sign(epoch(own.first) - epoch(other.first)) * sign(epoch(own.last) - epoch(other.last)) > 0, false) as is_rolling,
    coalesce(since = until and least(own.first, other.first) < greatest(own.last, other.last), false) as just_touch,
    -- Only these pairs are worth counting the rows of that stretch for.
    coalesce(min(by_day.first) = since or max(by_day.last) = until, false)
        or is_rolling and (count(*) <= 2 or sum(repeated) * 4 >= sum(day_size)) as may_share_stretch,
    -- Whether the repeats are the very first rows of a load, or its very last.
    max(by_day.last_row) - own.first_row < sum(repeated) as open_later,
    own.last_row - min(by_day.first_row) < sum(repeated) as close_later,
    max(other_last_row) - other.first_row < sum(repeated) as open_earlier,
    other.last_row - min(other_first_row) < sum(repeated) as close_earlier
from by_day
join spans as own on own._file = later
join spans as other on other._file = earlier
group by later, earlier, own.first, own.last, own.first_row, own.last_row, other.first, other.last, other.first_row, other.last_row
