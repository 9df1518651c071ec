"""Time in a cube: which columns identify a period, and how to read a fact for other periods than those shown."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.errors import OptionError
from warehouse.project.star import DATE
from warehouse.serve.cube.aged_navigation import Lookback
from warehouse.serve.cube.cells import FactScan
from warehouse.serve.cube.star import Star

YEARS = ("year", "iso_year", "fiscal_year")

# Finest first: the attributes that identify a period, and SQL that numbers such periods consecutively.
PERIODS: dict[tuple[str, ...], str] = {
    ("date",): "ceil(epoch({}) / 86400)",
    ("year", "month", "day"): "(make_date({}, {}, {}) - date '1970-01-01')",
    ("iso_year", "iso_week"): "((make_date({}, 1, 4) - date '0001-01-01') // 7 + {})",
    ("fiscal_year", "fiscal_week"): (
        "(select nullif(count(distinct fiscal_year * 100 + fiscal_week), 0) from core.dim_date"
        " where fiscal_year * 100 + fiscal_week <= {} * 100 + {})"
    ),
    ("year", "month"): "({} * 12 + {})",
    ("fiscal_year", "fiscal_period"): "({} * 12 + {})",
    ("year", "quarter"): "({} * 4 + {})",
    ("fiscal_year", "fiscal_quarter"): "({} * 4 + {})",
    **{(year,): "{}" for year in YEARS},
}

LONGEST_DAYS = {"date": 1, "day": 1, "week": 7, "month": 31, "period": 42, "quarter": 98, "year": 371}

# 29 February has no date a year later. It becomes the last moment of the 28th, and so keeps its place in order.
TIME_A_YEAR_LATER = (
    "case when month({0}) = 2 and day({0}) = 29"
    " then date_trunc('day', {0}) + interval 1 year + interval 1 day - interval 1 microsecond"
    " else {0} + interval 1 year end"
)


@dataclass(frozen=True)
class Period:
    columns: list[str]
    pattern: str
    longest_days: int

    def number(self, table: str, *, is_shifted: bool = False) -> Sql:
        """Years differ in length, so a period that `a_year_later` has moved is numbered as where it came from."""
        first, *rest = (Name(table, column) for column in self.columns)
        back = "({} - interval 1 year)" if self.pattern == PERIODS[DATE,] else "({} - 1)"
        return compose(self.pattern, compose(back, first) if is_shifted else first, *rest)


def period_among(star: Star, columns: Sequence[str], option: str) -> Period:
    """The finest period that the columns identify."""
    for role in star.date_roles:
        key = star.key_of(role)[0]
        calendar = star.columns_of(role) | ({DATE: key} if key in columns and star.types[key] == "DATE" else {})
        for attributes, pattern in PERIODS.items():
            if all(calendar.get(attribute) in columns for attribute in attributes):
                return Period([calendar[attribute] for attribute in attributes], pattern, longest_days(attributes[-1]))
    raise OptionError(option, "this needs a period to group by: a year, quarter, month, week or date.")


def longest_days(level: str) -> int:
    """The most days that a period of a calendar level has.

    >>> longest_days("iso_week")
    7
    """
    return LONGEST_DAYS.get(level.lower().rpartition("_")[2], LONGEST_DAYS["year"])


def looking_back(scan: FactScan, days: int, restarts: Sequence[str] = ()) -> FactScan:
    """To be called before the scan's filters are widened. It looks no further than the period that `restarts` give."""
    earlier, star, margin = scan.lookback or Lookback(scan.filters, 0, 0), scan.star, days
    calendar = {column: attribute for attribute, column in star.columns_of(DATE).items()}
    if restarts and star.aged and scan.old_periods and calendar.keys() >= {*restarts}:
        period = [calendar[column] for column in restarts]
        margin = scan.old_periods.db.value(
            render("serve/cube/days_to_next_period", period=period, day=star.aged.horizon)
        )
    return replace(scan, lookback=Lookback(earlier.shown, earlier.days + days, earlier.days_after_horizon + margin))


def all_periods(scan: FactScan, period: Period) -> FactScan:
    """Without the filters that only select periods, which must not hide the periods before those."""
    of_period = scan.star.determined_by(scan.columns[column] for column in period.columns)
    return replace(scan, filters=[each for each in scan.filters if each.columns - of_period])


def from_the_beginning(scan: FactScan, period: Period) -> FactScan:
    """All periods, and without the start of any range of the same dates."""
    role = str(scan.star.date_role_of(scan.columns[period.columns[0]]))
    filters = [
        replace(each, sql=each.without_start, start=None)
        if each.without_start and _shifts(scan.star, role, each.columns)
        else each
        for each in all_periods(scan, period).filters
    ]
    return replace(scan, filters=filters)


def a_year_later(scan: FactScan) -> FactScan:
    """Reads each row as if it were a year later, so that the same filters and groups give the year before."""
    used = {*scan.columns.values(), *(column for each in scan.filters for column in each.columns)}
    shifts = {
        column: value for role in scan.star.date_roles for column, value in _shifts(scan.star, role, used).items()
    }
    if not shifts:
        raise OptionError("versus", "this needs a period, to group by or in a condition such as year=2025.")
    return replace(scan, shifts=shifts)


def _shifts(star: Star, role: str, used: Collection[str]) -> dict[str, Sql]:
    calendar = star.columns_of(role)
    patterns = {calendar[year]: "{} + 1" for year in YEARS if year in calendar}
    patterns |= dict.fromkeys(filter(None, [calendar.get(DATE), *star.key_of(role)]), TIME_A_YEAR_LATER)
    return {column: compose(pattern, Name(column)) for column, pattern in patterns.items() if column in used}
