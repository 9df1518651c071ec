"""Time zones as files name them: by an abbreviation such as PDT, or only by their offsets."""

import datetime as dt
from collections.abc import Collection
from contextlib import suppress
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

# Of two zones that fit some offsets, the earlier is the better guess.
COMMON_ZONES = [
    *("America/New_York", "America/Los_Angeles", "America/Chicago", "America/Denver", "America/Phoenix"),
    *("America/Sao_Paulo", "America/Halifax", "America/St_Johns", "America/Anchorage", "Pacific/Honolulu"),
    *("Europe/Berlin", "Europe/London", "Europe/Lisbon", "Europe/Athens", "Europe/Moscow", "Asia/Jerusalem"),
    *("Asia/Dubai", "Asia/Karachi", "Asia/Kolkata", "Asia/Jakarta", "Asia/Shanghai", "Asia/Hong_Kong"),
    *("Asia/Tokyo", "Asia/Seoul", "Australia/Sydney", "Australia/Brisbane", "Australia/Adelaide", "Australia/Perth"),
    *("Pacific/Auckland", "Africa/Johannesburg", "Africa/Lagos", "Africa/Nairobi"),
]
_NOT_IN_TZDATA = {"MEZ": "+0100", "MESZ": "+0200", "BRT": "-0300", "SGT": "+0800"}
_WINTER_AND_SUMMER = dt.datetime(2024, 1, 15), dt.datetime(2024, 7, 15)


def offsets_of(abbreviation: str, own_zone: str | None = None) -> set[str]:
    """The offsets that an abbreviation stands for: in a source's own zone if that uses it, or else anywhere.

    >>> offsets_of("PDT"), sorted(offsets_of("CST")), offsets_of("CST", "Asia/Shanghai")
    ({'-0700'}, ['+0800', '-0600'], {'+0800'})
    """
    if abbreviation in _NOT_IN_TZDATA:
        return {_NOT_IN_TZDATA[abbreviation]}
    with suppress(ZoneInfoNotFoundError):
        if own_zone and (own := _offsets_in([own_zone], abbreviation)):
            return own
    return _offsets_in(COMMON_ZONES, abbreviation)


def zone_with(times: Collection[dt.datetime]) -> str | None:
    """A zone in which each of these times has the offset that it is written with."""
    fixed = [f"Etc/GMT{hours:+}" for hours in range(-14, 13)]
    for name in ("UTC", *COMMON_ZONES, *fixed):
        if all(time.astimezone(ZoneInfo(name)).utcoffset() == time.utcoffset() for time in times):
            return name
    return None


def _offsets_in(zones: Collection[str], abbreviation: str) -> set[str]:
    times = (time.replace(tzinfo=ZoneInfo(zone)) for zone in zones for time in _WINTER_AND_SUMMER)
    return {f"{time:%z}" for time in times if time.tzname() == abbreviation}
