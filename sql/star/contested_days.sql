-- One row per load and day that a new load shares with another, with the span of time that the load covers.
{% set time = rule.replaced_time | name %}
with times as (
    {% for rows in [candidates] + holders %}
    {% if not loop.first %}union all{% endif %}

    select _file, {{ time }} as time, {{ loop.first }} as is_new from {{ rows }}
    {% endfor %}
),

days as (
    select
        _file,
        _rank,
        cast(time as date) as day,
        min(time) as day_first,
        max(time) as day_last,
        min(min(time)) over (partition by _file) as first,
        max(max(time)) over (partition by _file) as last,
        bool_or(is_new) as is_new
    from times
    join {{ files }} using (_file)
    where time is not null
    group by _file, _rank, day
),

contested as (
    select *, {% if rule.whole_days %}true{% else %}first < day_first and last > day_last{% endif %} as is_whole
    from days
    qualify count(*) over (partition by day) > 1 and bool_or(is_new) over (partition by day)
)

-- Below the latest load that covers a day whole, none can win anything.
select *
from contested
qualify _rank >= coalesce(max(_rank) filter (is_whole) over (partition by day), 0)
