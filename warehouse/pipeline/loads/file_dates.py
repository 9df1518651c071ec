"""The date in a file's name, which puts the files of a source in order."""

import datetime as dt
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from warehouse.errors import DataError

_YEAR = r"(?<!\d)(?P<year>(?:19|20)\d\d)"
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NAME = rf"(?<![a-z])(?P<name>{'|'.join(f'{month}|{month[:3]}' for month in _MONTHS)})(?![a-z])"
_EITHER_WAY = re.compile(rf"(?<!\d)(?P<first>\d\d?)(?P<mark>[-_. ])(?P<second>\d\d?)(?P=mark){_YEAR}(?!\d)")

# From the most telling to the least.
_FORMS = [
    re.compile(pattern)
    for pattern in (
        rf"{_YEAR}[-_./ ](?P<month>\d\d?)[-_./ ](?P<day>\d\d?)(?!\d)",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:\d{{4}}|\d{{6}})?(?!\d)",
        _EITHER_WAY.pattern,
        rf"(?<!\d)(?P<day>\d\d?)[-_. ]?{_MONTH_NAME}[-_. ]?{_YEAR}(?!\d)",
        rf"{_MONTH_NAME}[-_. ]?(?:(?P<day>\d\d?),?[-_. ])?{_YEAR}(?!\d)",
        rf"{_YEAR}[-_./ ]?{_MONTH_NAME}(?:[-_. ]?(?P<day>\d\d?)(?!\d))?",
        rf"{_YEAR}[-_./ ]?(?P<month>\d\d)(?!\d)",
        rf"(?<!\d)(?P<month>\d\d)[-_. ]{_YEAR}(?!\d)",
        rf"{_YEAR}[-_. ]?q(?P<quarter>[1-4])(?!\d)",
        rf"(?<![a-z])q(?P<quarter>[1-4])[-_. ]?{_YEAR}(?!\d)",
        rf"{_YEAR}(?!\d)",
    )
]


def file_dates(labels: Iterable[str], *, order_matters: bool) -> dict[str, dt.date | None]:
    """Each file's date. Whether `03-04-2024` has its day first is settled by the other names.

    >>> print(*file_dates(["a_2024-03.csv", "b 03-04-2024.csv", "c 25-04-2024.csv"], order_matters=True).values())
    2024-03-01 2024-04-03 2024-04-25
    """
    texts = {label: _varying_part(label).lower() for label in labels}
    either = [match for text in texts.values() if (match := _EITHER_WAY.search(text))]
    day_first = any(int(match["first"]) > 12 or match["mark"] == "." for match in either)
    if day_first == any(int(match["second"]) > 12 for match in either):
        for label, text in texts.items():
            if (match := _EITHER_WAY.search(text)) and int(match["first"]) != int(match["second"]):
                if order_matters:
                    raise DataError(
                        f'{label}: "{match[0]}" may have its day or its month first, and the order of these files '
                        "matters. Rename them with the year first, as in 2024-03-04."
                    )
                texts[label] = ""
    return {label: _date(text, day_first) for label, text in texts.items()}


@lru_cache(maxsize=1 << 16)
def last_day(label: str, date: dt.date) -> dt.date:
    """The end of the period that a name stands for, given the `date` on which that begins.

    >>> names = ["2024", "2024_Q1", "2024-01", "2024-01-01", "2024-01-01_to_2024-02-15"]
    >>> print(*(last_day(f"sales_{name}.csv", dt.date(2024, 1, 1)) for name in names))
    2024-12-31 2024-03-31 2024-01-31 2024-01-01 2024-02-15
    """
    text = _varying_part(label).lower()
    for form in _FORMS:
        matches = [match for match in form.finditer(text) if _date_of(match, True) or _date_of(match, False)]
        if matches:
            starts = [_date_of(match, day_first) for match in matches[1:] for day_first in (True, False)]
            start, parts = max([date, *filter(None, starts)]), matches[-1].groupdict()
            if parts.get("day") or "first" in parts:
                return start
            months = 3 if "quarter" in parts else 1 if {"month", "name"} & parts.keys() else 12
            year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
            return dt.date(year, month + 1, 1) - dt.timedelta(days=1)
    return date


def _varying_part(label: str) -> str:
    """The name, or with it the nearest folders if the name has no year: `2024/03/04/sales.csv`."""
    parts = label.split("/")
    return parts[-1] if re.search(_YEAR, parts[-1]) else "/".join(parts[-4:])


def _date(text: str, day_first: bool) -> dt.date | None:
    dates = (_date_of(match, day_first) for form in _FORMS for match in form.finditer(text))
    return next(filter(None, dates), None)


def _date_of(match: re.Match[str], day_first: bool) -> dt.date | None:
    found = match.groupdict()
    month, day = int(found.get("month") or 1), int(found.get("day") or 1)
    if "first" in found:
        month, day = (int(found[part]) for part in (("second", "first") if day_first else ("first", "second")))
    elif "name" in found:
        month = [name[:3] for name in _MONTHS].index(found["name"][:3]) + 1
    elif "quarter" in found:
        month = 3 * int(found["quarter"]) - 2
    with suppress(ValueError):
        return dt.date(int(found["year"]), month, day)
    return None
