"""Facts whose old detail is gone: what an aggregate holds of that time, and whether a question needs it."""

import datetime as dt
from collections.abc import Collection, Mapping, Sequence

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import UsageError
from warehouse.project.star import DATE
from warehouse.serve.cube.filters import Filter
from warehouse.serve.cube.star import PERIOD_ATTRIBUTES, Star


def period_attributes(star: Star, columns: Collection[str], aggregate: Name) -> dict[str, str]:
    """The columns that identify an aggregate's period, each with its name in the calendar."""
    calendar = star.columns_of(DATE) if star.time else {}
    periods = (period for period in PERIOD_ATTRIBUTES if all(calendar.get(each) in columns for each in period))
    if not (used := {each for period in periods for each in period}):
        raise UsageError(f"{aggregate} needs a period in its `by`, such as year, since {star.name} has `retain`.")
    return {column: attribute for attribute, column in calendar.items() if attribute in used}


def in_aged_periods(star: Star, columns: Collection[str], aggregate: Name, days: Sql | None = None) -> Sql:
    """A condition for an aggregate's rows from before the horizon, or from the periods of some of those `days`."""
    assert star.aged
    period = period_attributes(star, columns, aggregate)
    return render("serve/cube/in_aged_periods", period=period, horizon=star.aged.horizon, days=days)


def aged_days(star: Star, filters: Sequence[Filter], shifts: Mapping[str, Sql]) -> Sql:
    """The days without detail that some filters may let through. One that the calendar cannot decide lets all."""
    assert star.aged and star.time
    calendar = star.columns_of(DATE)
    has_clock = star.types[star.time] != "DATE"
    conditions = [
        each.start if has_clock and star.time in each.columns else each.sql
        for each in filters
        if each.columns and each.columns <= star.time_columns
    ]
    return render(
        "serve/cube/aged_days",
        calendar={column: attribute for attribute, column in calendar.items() if column != star.time},
        time=star.time,
        has_clock=has_clock,
        aged=star.aged,
        shifts={column: value for column, value in shifts.items() if column in star.time_columns},
        conditions=list(filter(None, conditions)),
    )


def first_aged_day(db: Session, star: Star, filters: Sequence[Filter], shifts: Mapping[str, Sql]) -> dt.date | None:
    day: dt.date | None = db.value(compose('select min("day()") from (\n{}\n)', aged_days(star, filters, shifts)))
    return day
