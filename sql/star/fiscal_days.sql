-- One row per day of some years, with its place in the fiscal calendar.
with anchors as (
    -- A year of whole weeks begins on the first day of a week, at most three days from the first of its month.
    -- With `year_end: last`, it begins on that first or in the six days before.
    select
        year + {{ 1 if calendar.year_named_by == "end" and calendar.fiscal_year_start > 1 else 0 }} as fiscal_year,
        make_date(year, {{ calendar.fiscal_year_start }}, 1) + {{ 3 if calendar.weeks and calendar.year_end == "nearest" else 0 }} as anchor
    from generate_series({{ years[0] - 1 }}, {{ years[1] + 1 }}) as years (year)
),

fiscal_years as (
    select fiscal_year, anchor, anchor - cast((isodow(anchor) + 7 - {{ week_start }}) % 7 as integer) as first_week
    from anchors
),

weeks as (
    select cast(day as date) as date, fiscal_year, (cast(day as date) - first_week) // 7 + 1 as fiscal_week
    from generate_series(make_date({{ years[0] }}, 1, 1), make_date({{ years[1] }}, 12, 31), interval 1 day) as days (day)
    asof join fiscal_years on day >= {% if calendar.weeks %}first_week{% else %}anchor{% endif %}

),

periods as (
    {% if calendar.weeks %}
    select *, [{{ period_of_week }}][fiscal_week] as fiscal_period
    {% else %}
    select *, (month(date) + 12 - {{ calendar.fiscal_year_start }}) % 12 + 1 as fiscal_period
    {% endif %}
    from weeks
)

select
    date,
    cast(fiscal_year as integer) as fiscal_year,
    cast((fiscal_period + 2) // 3 as integer) as fiscal_quarter,
    cast(fiscal_period as integer) as fiscal_period,
    cast(fiscal_week as integer) as fiscal_week
from periods
