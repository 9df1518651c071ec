"""The date dimension, which spans the years that the star refers to."""

from typing import get_args

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import DataError, OptionError, suggest
from warehouse.project.calendar import Calendar, Weekday
from warehouse.project.project import Project, dimension_table
from warehouse.project.star import DATE

FIRST_YEAR, LAST_YEAR = 1, 9999


def write_calendar(db: Session, years: list[int], calendar: Calendar) -> None:
    """A calendar of the business's own has a year more at each end, so that fiscal years and forecasts fit in it."""
    if years and calendar.dumped:
        years = [max(years[0] - 1, FIRST_YEAR), min(years[1] + 1, LAST_YEAR)]
    fiscal = fiscal_days(calendar, years or [2000, 2000]) if calendar.is_fiscal else None
    holidays = _holidays(db, calendar.holidays, years) if calendar.holidays else None
    query = render("star/calendar", years=years, fiscal=fiscal, holidays=holidays)
    db.run(compose("create or replace table {} as\n{}", dimension_table(DATE), query))


def fiscal_days(calendar: Calendar, years: list[int]) -> Sql:
    """Each `date` from the first of some years to the last, with its fiscal year, quarter, period and week."""
    period_of_week = [period for period, weeks in enumerate(calendar.weeks * 4, 1) for _ in range(weeks)]
    return render(
        "star/fiscal_days",
        calendar=calendar,
        years=years,
        week_start=get_args(Weekday).index(calendar.week_start) + 1,
        period_of_week=[*period_of_week, 12],  # a 53rd week lengthens the last period
    )


def years_spanned(db: Session, project: Project) -> list[int]:
    """The first and last year that any table refers to, if any does."""
    years: list[int] = []
    for table, role in project.references(DATE):
        query = compose(
            "select min({0}) // 10000, max({0}) // 10000 from {1} where {0} <> 0", Name(f"{role}_key"), table
        )
        found = [year for year in db.rows(query)[0] if year is not None]
        if outside := [year for year in found if not FIRST_YEAR <= year <= LAST_YEAR]:
            raise DataError(f"{table} has a {role} in the year {outside[0]}. Dates run from year 1 to 9999.")
        years += found
    return [min(years), max(years)] if years else []


def _holidays(db: Session, places: list[str], years: list[int]) -> Name:
    """A row for each date and name. Names are in English, or else the country's language, whatever the locale."""
    import holidays

    table = db.step("holidays", Sql("select null::date as date, null::varchar as name limit 0"))
    for place in places:
        country, _, region = place.upper().partition("-")
        try:
            usual = holidays.country_holidays(country)
        except NotImplementedError:
            raise OptionError(("calendar", "holidays"), f'"{place}" is no country code, such as US or DE-BY.') from None
        regions = {each.upper(): each for each in usual.subdivisions}
        if region and region not in regions:
            raise OptionError(("calendar", "holidays"), f'{country} has no "{region}". {suggest(region, regions)}')
        language = "en_US" if "en_US" in usual.supported_languages else usual.default_language
        wanted = range(years[0], min(years[1], usual.end_year) + 1) if years else ()
        found = holidays.country_holidays(country, regions.get(region), years=wanted, language=language)
        db.insert(table, [(date, name) for date in found for name in found.get_list(date)])
    return table
