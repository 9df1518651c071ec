-- One row per day of the years that the facts span, and one for the unknown date.
select
    cast(coalesce(year(day) * 10000 + month(day) * 100 + day(day), 0) as integer) as date_key,
    cast(day as date) as date,
    cast(year(day) as integer) as year,
    cast(quarter(day) as integer) as quarter,
    cast(month(day) as integer) as month,
    monthname(day) as month_name,
    cast(day(day) as integer) as day,
    cast(isoyear(day) as integer) as iso_year,
    cast(week(day) as integer) as iso_week,
    cast(isodow(day) as integer) as weekday,
    dayname(day) as weekday_name,
    {% if fiscal %}
    fiscal.* exclude (date),
    {% endif %}
    {% if holidays %}
    case when day is not null then holiday.names is not null end as is_holiday,
    holiday.names as holiday_name,
    {% endif %}
from (
    select cast(null as timestamp) as day
    {% if years %}
    union all
    from generate_series(make_date({{ years[0] }}, 1, 1), make_date({{ years[1] }}, 12, 31), interval 1 day)
    {% endif %}
) as days
{% if fiscal %}
left join (
{{ fiscal }}
) as fiscal on fiscal.date = days.day
{% endif %}
{% if holidays %}
left join (
    select date, string_agg(distinct name, '; ' order by name) as names from {{ holidays }} group by date
) as holiday on holiday.date = days.day
{% endif %}
order by date_key
