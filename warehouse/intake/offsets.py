"""Reads sampled times with the offsets that they are written with, which a cast does not keep."""

import datetime as dt
import re
from collections.abc import Sequence
from contextlib import suppress

from warehouse.intake import date_words, formats

MAX_TIMES = 20  # spread over the sample
_ends_in_zone = re.compile(":.*(?:[-+][0-9:]+|[A-Z]{3})$").search


def times_with_offsets(values: Sequence[str]) -> list[dt.datetime]:
    """Some of the values that name an offset or a zone, to the minute.

    >>> print(*times_with_offsets(["Mar 31, 2024 9:15:07 PM PDT", "2024-03-31 09:15", "2024-03-31T00:15+0530"]))
    2024-03-31 21:15:00-07:00 2024-03-31 00:15:00+05:30
    """
    spread = values[:: len(values) // MAX_TIMES + 1]
    return [time for value in spread if _ends_in_zone(value) and formats.may_be_date(value) and (time := _parse(value))]


def _parse(value: str) -> dt.datetime | None:
    parts = re.match(formats.DATETIME, date_words.translated(value))
    offset = parts and re.search("([-+])([0-9]{1,2}?):?([0-9]{2})?$", parts[3] or "")
    if not (parts and offset):
        return None
    hour, minute = re.findall("[0-9]+", parts[2])[:2]
    half = re.sub("[^APM]", "", parts[2].upper())
    text = f"{re.sub('[-/., ]+', ' ', parts[1])} {hour}:{minute}{half} {offset[1]}{offset[2]:0>2}{offset[3] or '00'}"
    for pattern, days in (*formats.day_formats("month first"), *formats.day_formats("day first")):
        for day in days if re.fullmatch(pattern, parts[1]) else ():
            with suppress(ValueError):
                return dt.datetime.strptime(text, f"{day} {'%I:%M%p' if half else '%H:%M'} %z")
    return None
