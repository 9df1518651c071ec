select
    cast(year(d) * 10000 + month(d) * 100 + day(d) as integer) as date_key, cast(d as date) as date,
    year(d) as year, quarter(d) as quarter, month(d) as month, monthname(d) as month_name, day(d) as day,
    isoyear(d) as iso_year, week(d) as iso_week, isodow(d) as weekday, dayname(d) as weekday_name
from (
    select unnest(generate_series(
        make_date(min(date_key) // 10000, 1, 1), make_date(max(date_key) // 10000, 12, 31), interval 1 day
    )) as d
    from {{ ref('fact_sales') }}
)
