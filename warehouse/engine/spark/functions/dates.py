"""Functions of dates and timestamps."""

from warehouse.engine.spark import formats
from warehouse.engine.spark.casts import cast, instant, seconds
from warehouse.engine.spark.rules import Template, escaped
from warehouse.engine.spark.types import named

# Spark's functions for a whole timestamp go through the session's zone, so these take the date and the time apart.
_PARTS = {
    **{part: f"{part}({{0:date}})" for part in ("year", "quarter", "month", "day", "dayofyear")},
    **{part: f"{part}({{0:timestamp}})" for part in ("hour", "minute", "second")},
    "week": "weekofyear({0:date})",
    "isoyear": "extract(yearofweek from {0:date})",
    "dayofweek": "dayofweek({0:date}) - 1",
    "isodow": "weekday({0:date}) + 1",
}
_PART_ALIASES = {"dow": "dayofweek", "doy": "dayofyear"}
_MONTHS = {"year": 12, "quarter": 3, "month": 1}
_SECONDS = {"hour": 3600, "minute": 60, "second": 1}
_LENGTHS = {"week": 7 * 86400, "day": 86400, **_SECONDS}
_UNITS = (*_MONTHS, *_LENGTHS)


def _instant(value: str) -> str:
    return escaped(cast("<>", named("TIMESTAMP"), named("TIMESTAMPTZ"))).replace("<>", value)


def _truncated(unit: str) -> str:
    if unit in _SECONDS:
        return f"{{0:result}} - make_dt_interval(0, 0, 0, pmod({seconds('{0:timestamp}')}, {_SECONDS[unit]}))"
    return "cast({0:date} as timestamp_ntz)" if unit == "day" else f"cast(trunc({{0:date}}, '{unit}') as timestamp_ntz)"


def _truncated_instant(unit: str) -> str:
    """From an hour up, DuckDB goes by the clock, so a repeated hour is one."""
    if unit == "hour":
        return _instant(f"({_truncated(unit).replace('{0:result}', '{0:timestamp}')})")
    return _truncated(unit) if unit in _SECONDS else _instant(_truncated(unit))


def _shifted(unit: str, sign: str) -> str:
    start = "{0:timestamp}"
    if unit in _MONTHS:
        return f"({start} {sign} make_ym_interval(0, {{1:integer}} * {_MONTHS[unit]}))"
    return f"({start} {sign} interval {_LENGTHS[unit]} seconds * {{1:bigint}})"


def _shifted_instant(unit: str, sign: str) -> str:
    """Hours are elapsed time, and months go by the clock. Days do too, unless elapsed time gives the same reading."""
    wall_time = _shifted(unit, sign)
    if unit in _MONTHS:
        return f"if({{1}} = 0, {{0}}, {_instant(wall_time)})"
    elapsed = f"timestamp_micros(unix_micros({{0}}) {sign} {{1:bigint}} * {_LENGTHS[unit] * 10**6}L)"
    if unit in _SECONDS:
        return elapsed
    return f"if(cast({elapsed} as timestamp_ntz) = {wall_time}, {elapsed}, {_instant(wall_time)})"


def _difference(unit: str) -> str:
    """DuckDB counts the boundaries that are crossed, Spark the whole units."""

    def number(place: int) -> str:
        if unit in _MONTHS:
            return f"div(year({{{place}:date}}) * 12 + month({{{place}:date}}) - 1, {_MONTHS[unit]})"
        return f"floor(floor({seconds(f'{{{place}:timestamp}}')}) / {_SECONDS.get(unit, 86400)}bd)"

    return f"{number(1)} - {number(0)}"


_UTC = "(timestamp_ntz '1970-01-01 00:00:00' + make_dt_interval(0, 0, 0, 0.000001bd) * unix_micros({0}))"

DATES: dict[str, Template] = {
    **{f"{part}(DATETIME)": template for part, template in _PARTS.items()},
    **{
        form.format(part): _PARTS[_PART_ALIASES.get(part, part)]
        for form in ("extract({} from DATETIME)", "date_part('{}', DATETIME)")
        for part in (*_PARTS, *_PART_ALIASES)
        if form.format(part) != "extract(dow from DATETIME)"  # which sqlglot reads as dayofweek
    },
    "dayofmonth(DATETIME)": _PARTS["day"],
    "weekofyear(DATETIME)": _PARTS["week"],
    "dayname(DATETIME)": formats.SPECIFIERS["%A"],
    "monthname(DATETIME)": formats.SPECIFIERS["%B"],
    "strftime(DATETIME, FORMAT)": formats.strftime,
    "last_day(DATETIME)": "last_day({0:date})",
    "make_date(COUNT, COUNT, COUNT)": "make_date({all:integer})",
    **dict.fromkeys(("epoch(TIMESTAMPTZ)", "extract(epoch from TIMESTAMPTZ)"), "unix_micros({0}) / 1e6"),
    **dict.fromkeys(("epoch(WALL_TIME)", "extract(epoch from WALL_TIME)"), seconds("{0:timestamp}")),
    **{f"date_trunc('{unit}', TIMESTAMPTZ)": _truncated_instant(unit) for unit in _UNITS},
    **{f"date_trunc('{unit}', DATETIME)": _truncated(unit) for unit in _UNITS},
    **{f"date_diff|datediff('{unit}', WALL_TIME, WALL_TIME)": _difference(unit) for unit in _UNITS if unit != "week"},
    **{f"date_diff|datediff('{unit}', DATETIME, DATETIME)": _difference(unit) for unit in (*_MONTHS, "day")},
    **{f"WALL_TIME {sign} interval (COUNT) {unit}": _shifted(unit, sign) for sign in "+-" for unit in _UNITS},
    **{f"TIMESTAMPTZ {sign} interval (COUNT) {unit}": _shifted_instant(unit, sign) for sign in "+-" for unit in _UNITS},
    "DATE + COUNT": "date_add({0}, {1:integer})",
    "COUNT + DATE": "date_add({1}, {0:integer})",
    "DATE - COUNT": "date_sub({0}, {1:integer})",
    "DATE - DATE": "datediff({all})",
    "TIMESTAMPTZ at time zone ZONE": f"convert_timezone('UTC', {{1}}, {_UTC})",
    "TIMESTAMP at time zone ZONE": instant("{0}", "{1}"),
}
