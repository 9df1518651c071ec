-- One row: the number of days, and the coarsest grain that fits the spacing of all the times.
with times as (
    select cast({{ time }} as timestamp) as observed_at
    from {{ source }}
    where {{ time }} is not null
),

days as (
    select
        cast(observed_at as date) as day,
        min(cast(observed_at as time)) as earliest,
        max(cast(observed_at as time)) as latest,
        bool_or(epoch_us(observed_at) % 60_000_000 <> 0) as has_seconds,
        bool_or(epoch_us(observed_at) % 3_600_000_000 <> 0) as has_minutes
    from times
    group by day
)

select
    count(*) as days,
    case
        when bool_or(has_seconds) then null
        when bool_or(has_minutes) then 'minute'
        when min(earliest) < max(latest) then 'hour'
        when not (bool_and(day(day) = 1) or bool_and(day = last_day(day)))
            then if(count(distinct isodow(day)) = 1, 'week', 'day')
        when count(distinct month(day) % 3) > 1 then 'month'
        when count(distinct month(day)) > 1 then 'quarter'
        else 'year'
    end as grain
from days
