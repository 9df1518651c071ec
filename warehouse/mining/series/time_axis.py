"""Converts between times and steps. A step is the integer index of a period, such as a day or a month."""

import datetime as dt
from dataclasses import dataclass

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.errors import DataError, OptionError
from warehouse.mining.method import Job
from warehouse.mining.series.options import Grain, SeriesOptions
from warehouse.project.calendar import FISCAL_LEVELS
from warehouse.star.calendar import LAST_YEAR, fiscal_days

MICROSECONDS = {"second": 10**6, "minute": 60 * 10**6, "hour": 3600 * 10**6}
CALENDAR_UNITS = {
    "day": (1, "day"),
    "week": (7, "day"),
    "month": (1, "month"),
    "quarter": (3, "month"),
    "year": (12, "month"),
}
TIMESTAMPTZ = "TIMESTAMP WITH TIME ZONE"

# The usual season lengths for each grain, in periods.
DEFAULT_SEASONS: dict[Grain | None, list[int]] = {
    "second": [60],
    "minute": [60, 1440],
    "hour": [24, 168],
    "day": [7, 365],
    "week": [52],
    "month": [12],
    "quarter": [4],
    "fiscal_week": [52],
    "fiscal_period": [12],
    "fiscal_quarter": [4],
}


@dataclass(frozen=True)
class TimeAxis:
    """With no grain, the time column holds integers, which are used as steps directly."""

    time: Sql  # an input row's time
    sql_type: str = "BIGINT"
    grain: Grain | None = None
    origin: dt.date | int = 0  # where step 0 begins: a date, or microseconds since 1970
    fiscal_days: Name | None = None  # for a fiscal grain: a table of each `"date()"` with its `"step()"`

    def step(self, time: Sql) -> Sql:
        """The step of the period that contains a time."""
        if self.grain is None:
            return time
        if self.fiscal_days:
            return compose('(select min("step()") from {} where "date()" = cast({} as date))', self.fiscal_days, time)
        if self.grain in MICROSECONDS:
            return compose("(epoch_us({}) - {}) // {}", time, self.origin, MICROSECONDS[self.grain])
        size, unit = CALENDAR_UNITS[self.grain]
        return compose("date_diff({}, {}, cast({} as date)) // {}", unit, self.origin, time, size)

    def start(self, step: Name | int) -> Sql:
        """When the period of a step begins."""
        if self.grain is None:
            return compose("{}", step)
        if self.fiscal_days:
            return compose('(select min("date()") from {} where "step()" = {})', self.fiscal_days, step)
        if self.grain in MICROSECONDS:
            make = Sql("make_timestamptz" if self.sql_type == TIMESTAMPTZ else "make_timestamp")
            return compose("{}({} + cast({} as bigint) * {})", make, self.origin, step, MICROSECONDS[self.grain])
        size, unit = CALENDAR_UNITS[self.grain]
        return compose("cast({} + {}(cast({} * {} as integer)) as date)", self.origin, Sql(f"to_{unit}s"), step, size)

    def parse(self, text: str) -> Sql:
        """A time that the user typed, or NULL if it is not a valid time."""
        if self.grain is None or self.sql_type == TIMESTAMPTZ:
            return compose("try_cast({} as {})", text, Sql(self.sql_type))
        return _from_text(compose("{}", text))


def read_time_axis(job: Job, options: SeriesOptions, notes: list[str]) -> TimeAxis:
    time, sql_type = _typed_time(job, options, notes)
    if sql_type == "BIGINT":
        if options.grain:
            raise OptionError("grain", f'"{options.time}" holds numbers, not times. Leave the grain out.')
        return TimeAxis(time)
    grain = options.grain or _infer_grain(job, time, notes)
    if grain in FISCAL_LEVELS:
        return TimeAxis(time, sql_type, grain, fiscal_days=_fiscal_days(job, time, grain, options))
    # Weekly readings keep their own weekday. Weeks that are asked for begin on Monday.
    unit = "day" if grain == "week" and not options.grain else grain
    first = compose("date_trunc({}, min({}))", unit, time)
    pattern = "select epoch_us({}) from {}" if grain in MICROSECONDS else "select cast({} as date) from {}"
    origin = job.db.value(compose(pattern, first, job.source))
    if origin is None:
        origin = 0 if grain in MICROSECONDS else dt.date(1970, 1, 1)
    return TimeAxis(time, sql_type, grain, origin)


def _fiscal_days(job: Job, time: Sql, grain: Grain, options: SeriesOptions) -> Name:
    """From before the input's first day to beyond any forecast."""
    if not job.calendar.is_fiscal:
        raise OptionError("grain", "this needs a fiscal `calendar` in warehouse.yml.")
    [(first, last)] = job.db.rows(compose("select year(min({0})), year(max({0})) from {1}", time, job.source))
    ahead = (getattr(options, "horizon", None) or 0) // DEFAULT_SEASONS.get(grain, [1])[0] + 3
    days = fiscal_days(job.calendar, [(first or 2000) - 1, min((last or 2000) + ahead, LAST_YEAR)])
    return job.db.step("fiscal_days", render("mining/series/fiscal_steps", days=days, grain=grain))


def _typed_time(job: Job, options: SeriesOptions, notes: list[str]) -> tuple[Sql, str]:
    """The time column as a timestamp or an integer: the expression, and its SQL type."""
    column, sql_type = Name(options.time), job.columns[options.time]
    if sql_type == "DATE" or (sql_type.startswith("TIMESTAMP") and not sql_type.endswith("]")):
        time = compose("{}" if sql_type == TIMESTAMPTZ else "cast({} as timestamp)", column)
        _require_valid_times(job, column, compose("isfinite({})", column))
        return time, TIMESTAMPTZ if sql_type == TIMESTAMPTZ else "TIMESTAMP"
    if sql_type == "VARCHAR":
        time = _from_text(compose("{}", column))
        _require_valid_times(job, column, compose("isfinite({})", time))
        return time, "TIMESTAMP"
    if not job.is_numeric(options.time):
        raise OptionError("time", f'column "{column}" holds {sql_type}, not dates, timestamps or whole numbers.')
    if sql_type not in ("TINYINT", "SMALLINT", "INTEGER", "BIGINT"):
        _require_valid_times(job, column, compose("try_cast({0} as bigint) = {0}", column))
    number = compose("cast({} as bigint)", column)
    date = compose("try_strptime(cast({} as varchar), '%Y%m%d')", number)
    is_date = compose("{} between 10000101 and 29991231 and {} is not null", number, date)
    if _first_violation(job, column, is_date) is None and job.db.count(job.source):
        notes.append(f'Read "{column}" as dates of the form YYYYMMDD.')
        return date, "TIMESTAMP"
    return number, "BIGINT"


def _from_text(text: Sql) -> Sql:
    return compose("coalesce(try_cast({0} as timestamp), try_strptime({0}, ['%Y-%m', '%Y%m%d']))", text)


def _first_violation(job: Job, column: Name, condition: Sql) -> object:
    pattern = "select cast({0} as varchar) from {1} where {0} is not null and ({2}) is not true limit 1"
    return job.db.value(compose(pattern, column, job.source, condition))


def _require_valid_times(job: Job, column: Name, condition: Sql) -> None:
    if (value := _first_violation(job, column, condition)) is not None:
        raise DataError(
            f'column {column}: "{value}" is not a time such as 2024-03-31, 2024-03 or a whole number. '
            "Convert the column in a SELECT, or leave the row out with where."
        )


def _infer_grain(job: Job, time: Sql, notes: list[str]) -> Grain:
    days, grain = job.db.rows(render("mining/series/infer_grain", source=job.source, time=time))[0]
    if not days:
        return "day"
    if grain is None:
        raise OptionError("grain", "the times are not regular. Choose a grain, such as hour, day or month.")
    notes.append(f"The times are a whole number of {grain}s apart, so the grain is {grain}.")
    input_grain: Grain = grain
    return input_grain
