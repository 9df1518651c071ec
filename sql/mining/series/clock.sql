-- One row: the first and last day, and the coarsest grain whose periods lie between all the times.
with moments as (
    select cast({{ time }} as timestamp) as moment
    from {{ source }}
    where {{ time }} is not null
),

days as (
    select
        cast(moment as date) as day,
        min(cast(moment as time)) as earliest,
        max(cast(moment as time)) as latest,
        bool_or(epoch_us(moment) % 60_000_000 <> 0) as has_seconds,
        bool_or(epoch_us(moment) % 3_600_000_000 <> 0) as has_minutes
    from moments
    group by day
)

select
    min(day),
    max(day),
    case
        when bool_or(has_seconds) then null
        when bool_or(has_minutes) then 'minute'
        when min(earliest) < max(latest) then 'hour'
        when not (bool_and(day(day) = 1) or bool_and(day = last_day(day)))
            then if(count(distinct isodow(day)) = 1, 'week', 'day')
        when count(distinct month(day) % 3) > 1 then 'month'
        when count(distinct month(day)) > 1 then 'quarter'
        else 'year'
    end
from days
