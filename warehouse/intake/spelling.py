"""How numbers and dates are spelled, and what values prove about it.

The patterns here mean the same to Python's `re` and to DuckDB.
"""

import datetime as dt
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from warehouse.project.sources import Column

ORDER_TOPIC = "date order"  # where the order of day and month stands among what was learned
LONGEST_FIGURE = 100

# Words for a missing value. Text keeps more of them: NA is Namibia, and None is an answer.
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
TWO_WAY = {mark: f"[^0-9.,]*[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}}[^0-9.,]*" for mark in ".,"}

# The fields that a row of totals has, with \x1f between them: perhaps a label, then only numbers.
TOTAL_LABEL = "(?i:(?:grand |sub-?)?totals?|sum|summe|gesamt(?:summe)?|totaal|totale|totalt)[ :]*"
_FIGURE = f"(?:[^A-Za-z0-9\x1f]|{CURRENCY})*[0-9](?:[^A-Za-z\x1f:/]|{CURRENCY})*"
TOTAL_ROW = f" *(?:{TOTAL_LABEL}|{_FIGURE})(?:\x1f(?:{_FIGURE}| *))*"

_YEAR = "(?:[0-9]{4}|[0-9]{2})"
_ABOVE_12 = "(?:1[3-9]|2[0-9]|3[01])"
_MONTH = "(?:0?[1-9]|1[0-2])"
_REST = "(?:[ T,].*)?"
SLASHED = f"[0-9]{{1,2}}[-/][0-9]{{1,2}}[-/]{_YEAR}"
# A date that proves an order. 26/05/24 proves nothing: its year may come first.
ORDER_PROOF = {
    "day first": f" *{_ABOVE_12}[-/]{_MONTH}[-/][0-9]{{4}}{_REST}",
    "month first": f" *{_MONTH}[-/]{_ABOVE_12}[-/]{_YEAR}{_REST}",
}
_DAY_AND_MONTH = {"day first": "%d/%m", "month first": "%m/%d"}
_ISO_DAY = "[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}"
_MONTH_NAME = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}"
_NAMED_MONTH = f"(?:[0-9]{{1,2}}[-/., ]*)?{_MONTH_NAME}[-/., ]*(?:[0-9]{{1,2}}[-/., ]+)?"

CLOCK = "[0-9]{1,2}(?::[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?|[.][0-9]{2}[.][0-9]{2})" + f"(?:{SPACE}*[AaPp][Mm])?"
ZONE = "Z|UTC|GMT|[-+][0-9]{2}(?::?[0-5][0-9])?"
MOMENT = f"^{SPACE}*(.+?)(?:[T, ]+({CLOCK}) ?({ZONE})?)?{SPACE}*$"  # a day, a clock and a zone
_QUICK_CLOCKS = ["", " %H:%M:%S", " %H:%M", " %H:%M:%S.%f", "T%H:%M:%S", "T%H:%M:%S.%f", " %I:%M:%S %p"]
_QUICK_CLOCKS += [" %I:%M %p", "T%H:%M:%SZ", "T%H:%M:%S.%fZ"]


@dataclass(frozen=True)
class Spelling:
    """What is known of how one group of files writes its values."""

    mark: str | None  # the decimal mark
    order: str | None  # of day and month
    commas_delimit: bool  # if so, a point is a decimal point until something shows otherwise

    def doubted_marks(self, column: Column) -> str:
        """The marks that cannot be read in a number such as 1.234, for lack of proof."""
        if self.mark:
            return ""
        if self.commas_delimit:
            return "" if column.type == "integer" else ","
        return ".,"


def mark_topic(delimiter: str) -> str:
    """A spreadsheet changes its decimal mark with its delimiter, so each delimiter has its own."""
    return f"decimal mark with {delimiter!r}"


def spelling_for(delimiter: str, declared_mark: str | None, learned: Mapping[str, str]) -> Spelling:
    return Spelling(declared_mark or learned.get(mark_topic(delimiter)), learned.get(ORDER_TOPIC), delimiter in ", ")


def proven_mark(values: Iterable[str]) -> str | None:
    """The decimal mark that most of the telling values have."""
    marked = [value for value in values if len(value) < LONGEST_FIGURE and ("." in value or "," in value)]
    points, commas = (sum(1 for value in marked if re.fullmatch(NUMBER[mark], value)) for mark in ".,")
    return None if points == commas else "." if points > commas else ","


def proven_order(values: Iterable[str]) -> str | None:
    """The order of day and month that the first telling value has."""
    proofs = (order for value in values for order, proof in ORDER_PROOF.items() if re.fullmatch(proof, value))
    return next(proofs, None)


def day_formats(order: str | None) -> list[tuple[str, list[str]]]:
    """The spellings of a day: a pattern, and formats for it once its separators are spaces."""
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


def quick_format(example: str, order: str | None) -> str:
    """The format to try first on a column that holds `example`."""
    days = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y"]
    days += [f"{_DAY_AND_MONTH[order]}/%Y"] if order in _DAY_AND_MONTH else []
    if re.fullmatch(r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?|", example):
        return "%Y-%m-%d %H:%M:%S" if " " in example else "%Y-%m-%d"
    candidates = (day + clock for day in days for clock in _QUICK_CLOCKS)
    return next((each for each in candidates if has_format(example, each)), "%Y-%m-%d")


def has_format(value: str, date_format: str) -> bool:
    with suppress(ValueError, re.error):
        return bool(dt.datetime.strptime(value, date_format.replace("%-", "%")))
    return False


def is_number(value: str) -> bool:
    return len(value) < LONGEST_FIGURE and any(re.fullmatch(pattern, value) for pattern in NUMBER.values())


def is_moment(value: str) -> bool:
    parts = re.match(MOMENT, value[:LONGEST_FIGURE])
    return parts is not None and any(re.fullmatch(pattern, parts[1]) for pattern, _ in day_formats("day first"))


def lacks_order(value: str) -> bool:
    """Whether it is a date that can be read only with the order of day and month."""
    day = "(?:0?[1-9]|[12][0-9]|3[01])"
    return bool(re.fullmatch(f" *(?:{day}[-/]{_MONTH}|{_MONTH}[-/]{day})[-/]{_YEAR}{_REST}", value))


def is_figure(value: str) -> bool:
    """Whether it is a number, a date or a time, as the names in a header seldom are."""
    if not re.search("[0-9]", value):
        return False
    return is_number(value) or is_moment(value) or bool(re.fullmatch(CLOCK, value))
