"""Patterns for numbers, dates and times, and detection of the decimal mark and the order of day and month.

The patterns here mean the same to Python's `re` and to DuckDB.
"""

import datetime as dt
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from warehouse.project.sources import Column

DATE_ORDER_KEY = "date order"  # a key of the detected formats, which are stored in the warehouse
MAX_VALUE_LENGTH = 100

# Null markers. Text columns have fewer of them: NA is Namibia, and None is an answer.
TEXT_NULLS = ["NULL", "null", "\\N", "#N/A"]
TYPED_NULLS = ["", "null", "\\n", "#n/a", "n/a", "na", "nan", "nat", "none", "nil", "<na>", "-", "–", "—", "?"]

SPACE = "[\\s\u00a0\u2009\u202f]"
CURRENCY = r"(?:(?:US|CA|AU|NZ|HK|[ACR])?\$|[€£¥₹₩₽₺₪₫฿]|USD|EUR|GBP|CHF|CAD|AUD|JPY|INR|[SND][EOK]K|kr|zł|Kč)"
_PAD = f"(?:{SPACE}|{CURRENCY})*"
_GROUPING = {".": "[,'’ \u00a0\u2009\u202f]", ",": "[.'’ \u00a0\u2009\u202f]"}
_LAKHS = {".": "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}", ",": ""}

# A whole value that is a number, by its decimal mark.
NUMBER = {
    mark: f"{_PAD}[-+−(]?{_PAD}"
    f"(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{_GROUPING[mark]}[0-9]{{3}})+{_LAKHS[mark]})(?:[{mark}][0-9]+)?|[{mark}][0-9]+)"
    f"(?:[eE][-+]?[0-9]{{1,3}})?{_PAD}[-−)]?{_PAD}"
    for mark in ".,"
}
# A number in which this mark may stand for decimals or for thousands.
AMBIGUOUS_NUMBER = {mark: f"[^0-9.,]*[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}}[^0-9.,]*" for mark in ".,"}

# A totals row, with \x1f between its fields: an optional label, then only numbers.
TOTAL_LABEL = "(?i:(?:grand |sub-?)?totals?|sum|summe|gesamt(?:summe)?|totaal|totale|totalt)[ :]*"
_NUMERIC_FIELD = f"(?:[^A-Za-z0-9\x1f]|{CURRENCY})*[0-9](?:[^A-Za-z\x1f:/]|{CURRENCY})*"
TOTAL_ROW = f" *(?:{TOTAL_LABEL}|{_NUMERIC_FIELD})(?:\x1f(?:{_NUMERIC_FIELD}| *))*"

_YEAR = "(?:[0-9]{4}|[0-9]{2})"
_ABOVE_12 = "(?:1[3-9]|2[0-9]|3[01])"
_MONTH = "(?:0?[1-9]|1[0-2])"
_REST = "(?:[ T,].*)?"
SLASHED = f"[0-9]{{1,2}}[-/][0-9]{{1,2}}[-/]{_YEAR}"
# A date that can be read in only one order. 26/05/24 is not one: its year may come first.
UNAMBIGUOUS_DATE = {
    "day first": f" *{_ABOVE_12}[-/]{_MONTH}[-/][0-9]{{4}}{_REST}",
    "month first": f" *{_MONTH}[-/]{_ABOVE_12}[-/]{_YEAR}{_REST}",
}
_DAY_AND_MONTH = {"day first": "%d/%m", "month first": "%m/%d"}
_ISO_DAY = "[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}"
_MONTH_NAME = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}"
_NAMED_MONTH = f"(?:[0-9]{{1,2}}[-/., ]*)?{_MONTH_NAME}[-/., ]*(?:[0-9]{{1,2}}[-/., ]+)?"

TIME = "[0-9]{1,2}(?::[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?|[.][0-9]{2}[.][0-9]{2})" + f"(?:{SPACE}*[AaPp][Mm])?"
ZONE = "Z|UTC|GMT|[-+][0-9]{2}(?::?[0-5][0-9])?"
DATETIME = f"^{SPACE}*(.+?)(?:[T, ]+({TIME}) ?({ZONE})?)?{SPACE}*$"  # groups: date, time, zone
_FAST_TIME_FORMATS = ["", " %H:%M:%S", " %H:%M", " %H:%M:%S.%f", "T%H:%M:%S", "T%H:%M:%S.%f", " %I:%M:%S %p"]
_FAST_TIME_FORMATS += [" %I:%M %p", "T%H:%M:%SZ", "T%H:%M:%S.%fZ"]


@dataclass(frozen=True)
class KnownFormats:
    """What is known, by declaration or detection, about the number and date formats of a group of files."""

    decimal_mark: str | None
    date_order: str | None  # "day first" or "month first"
    commas_delimit: bool  # if so, a point is taken for the decimal mark unless a value shows otherwise

    def ambiguous_marks(self, column: Column) -> str:
        """The marks that could mean either decimals or thousands in a number such as 1.234."""
        if self.decimal_mark:
            return ""
        if self.commas_delimit:
            return "" if column.type == "integer" else ","
        return ".,"


def decimal_mark_key(delimiter: str) -> str:
    """The key of a detected decimal mark. Spreadsheets change the mark with the delimiter, so each has its own."""
    return f"decimal mark with {delimiter!r}"


def known_formats(delimiter: str, declared_mark: str | None, learned: Mapping[str, str]) -> KnownFormats:
    return KnownFormats(
        declared_mark or learned.get(decimal_mark_key(delimiter)), learned.get(DATE_ORDER_KEY), delimiter in ", "
    )


def detect_decimal_mark(values: Iterable[str]) -> str | None:
    """The decimal mark with which more of the values parse; None on a tie."""
    marked = [value for value in values if len(value) < MAX_VALUE_LENGTH and ("." in value or "," in value)]
    points, commas = (sum(1 for value in marked if re.fullmatch(NUMBER[mark], value)) for mark in ".,")
    return None if points == commas else "." if points > commas else ","


def detect_date_order(values: Iterable[str]) -> str | None:
    """The order of day and month in the first value that is unambiguous."""
    orders = (order for value in values for order, pattern in UNAMBIGUOUS_DATE.items() if re.fullmatch(pattern, value))
    return next(orders, None)


def day_formats(order: str | None) -> list[tuple[str, list[str]]]:
    """The accepted date formats: a pattern, and the strptime formats to try once its separators are spaces."""
    orders = {f"[0-9]{{1,2}}[.] ?[0-9]{{1,2}}[.] ?{_YEAR}": "%d %m"} if order != "declared" else {}
    if order in _DAY_AND_MONTH:
        orders[SLASHED] = _DAY_AND_MONTH[order].replace("/", " ")
    named = ["%d %b", "%d %B", "%b %d", "%B %d"]
    return [
        (_ISO_DAY, ["%Y %m %d"]),
        ("[0-9]{8}", ["%Y%m%d"]),
        ("[0-9]{4}[-/][0-9]{2}", ["%Y %m"]),
        *((pattern, [f"{start} %y", f"{start} %Y"]) for pattern, start in orders.items()),
        (_NAMED_MONTH + "[0-9]{4}", [*(f"{start} %Y" for start in named), "%d%b%Y", "%b %Y", "%B %Y"]),
        (f"[0-9]{{1,2}}[- ]{_MONTH_NAME}[- ][0-9]{{2}}", ["%d %b %y"]),
    ]


def fast_format(example: str, order: str | None) -> str:
    """The format to try first on a column that holds `example`."""
    days = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y"]
    days += [f"{_DAY_AND_MONTH[order]}/%Y"] if order in _DAY_AND_MONTH else []
    if re.fullmatch(r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?|", example):
        return "%Y-%m-%d %H:%M:%S" if " " in example else "%Y-%m-%d"
    candidates = (day + time for day in days for time in _FAST_TIME_FORMATS)
    return next((each for each in candidates if has_format(example, each)), "%Y-%m-%d")


def has_format(value: str, date_format: str) -> bool:
    with suppress(ValueError, re.error):
        return bool(dt.datetime.strptime(value, date_format.replace("%-", "%")))
    return False


def is_number(value: str) -> bool:
    return len(value) < MAX_VALUE_LENGTH and any(re.fullmatch(pattern, value) for pattern in NUMBER.values())


def is_datetime(value: str) -> bool:
    parts = re.match(DATETIME, value[:MAX_VALUE_LENGTH])
    return parts is not None and any(re.fullmatch(pattern, parts[1]) for pattern, _ in day_formats("day first"))


def is_ambiguous_date(value: str) -> bool:
    """Whether it is a date such as 03/04/2024, which cannot be read without the order of day and month."""
    day = "(?:0?[1-9]|[12][0-9]|3[01])"
    return bool(re.fullmatch(f" *(?:{day}[-/]{_MONTH}|{_MONTH}[-/]{day})[-/]{_YEAR}{_REST}", value))


def is_number_or_date(value: str) -> bool:
    """Whether it is a number, a date or a time. Column names seldom are."""
    if not re.search("[0-9]", value):
        return False
    return is_number(value) or is_datetime(value) or bool(re.fullmatch(TIME, value))
