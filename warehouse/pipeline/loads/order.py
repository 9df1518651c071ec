"""The order of loads. It comes from evidence: dates in names, then numbers in names, then the run of arrival.

Loads that nothing tells apart are placed by name. That place is only a guess, so `is_proven` is asked before it
decides a row.
"""

import datetime as dt
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from heapq import merge
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from warehouse.pipeline.loads.file_dates import last_day
from warehouse.state.loads import Load

FileOrder = Literal["name", "modified"] | None  # a source's `file_order`

TICK = dt.timedelta(microseconds=1)
TWELVE_HOURS = re.compile(r"(?i)\d[ _]?[ap]m(?![a-z])")
DOWNLOAD_NUMBER = re.compile(r" ?\((\d+)\)$")  # what a browser adds to a name that is taken


class ParsedName(NamedTuple):
    words: tuple[str, ...]  # what stands around its numbers: equal for the files of one numbered series
    numbers: tuple[int, ...]
    download: int  # browsers use a number again once it is free, so it orders only files that arrive together
    sort_key: tuple[object, ...]


@lru_cache(maxsize=1 << 16)
def parse_name(path: str) -> ParsedName:
    """
    >>> parse_name("data/Orders_10 (2).csv")[:3]
    (('data/orders_', ''), (10,), 2)
    """
    stem = re.sub(r"(\.[a-z]\w*){1,2}$", "", path.casefold())
    download = int(found[1]) if (found := DOWNLOAD_NUMBER.search(stem)) else 0
    pieces = re.split(r"([0-9]+)", DOWNLOAD_NUMBER.sub("", stem))
    natural = tuple(int(piece) if index % 2 else piece for index, piece in enumerate(pieces))
    return ParsedName(tuple(pieces[::2]), tuple(map(int, pieces[1::2])), download, (natural, download, path))


def compare_names(one: Load, other: Load) -> int:
    """-1 if their names prove that `one` is the earlier, 1 if the later, or 0 if they prove nothing."""
    first, second = parse_name(one.path), parse_name(other.path)
    if one.file_date and other.file_date:
        one_end, other_end = last_day(one.path, one.file_date), last_day(other.path, other.file_date)
        if (one.file_date, one_end) != (other.file_date, other_end):  # a month and one of its days have no order
            return int(one.file_date > other_end) - int(one_end < other.file_date)
    if one.file_date != other.file_date or first.words != second.words or TWELVE_HOURS.search(one.path):
        return 0
    if one.file_date:  # what follows the date is a time, or a counter
        return _compare(first.numbers, second.numbers)
    # Numbers may spell a date that is not recognized, as 31.01.25 or 310125 do, so every reading has to agree.
    readings = (_readings(*pair) for pair in zip(first.numbers, second.numbers, strict=True))
    verdicts = {_compare(*reading) for each in readings for reading in each} - {0}
    return verdicts.pop() if len(verdicts) == 1 else 0


def is_proven(one: Load, other: Load, file_order: FileOrder) -> bool:
    """Whether there is evidence for the order of two loads."""
    first, second = parse_name(one.path), parse_name(other.path)
    return (
        file_order == "name"
        or (file_order == "modified" and one.modified_ns != other.modified_ns)
        or one.arrival != other.arrival
        or compare_names(one, other) != 0
        or (first[:2] == second[:2] and first.download != second.download)
    )


def placed(ordered: Sequence[Load], others: Iterable[Load], file_order: FileOrder) -> list[Load]:
    """Puts more loads among some that keep their order."""
    if file_order == "name":
        return sorted([*ordered, *others], key=lambda load: (_name_key(load), load.arrival, load.file_id))
    if file_order == "modified":
        return sorted([*ordered, *others], key=lambda load: (_modified_ns(load), _arrival_key(load)))
    result = list(ordered)
    for _, arrived_together in groupby(sorted(others, key=_arrival_key), key=lambda load: load.arrival):
        latest = _Latest(result)
        for load in arrived_together:  # these are in order among themselves
            index = len(result)
            if latest.may_be_later_than(load):  # a backfill
                index = next((each for each, other in enumerate(result) if compare_names(load, other) < 0), index)
            while index and _arrived_later(result[index - 1], load):
                index -= 1
            result.insert(index, load)
    return result


def merged(sources: Iterable[Sequence[Load]]) -> list[Load]:
    """The loads of several sources in one order, each source's own unchanged. In a tie, the source given last wins."""
    return list(merge(*sources, key=_AcrossSources))


def in_doubt(ordered: Sequence[Load], proves: Callable[[Load, Load], bool]) -> set[int]:
    """The loads that arrived together with some whose order is not proven."""
    doubtful = set()
    for _, group in groupby(sorted(ordered, key=lambda load: load.arrival), key=lambda load: load.arrival):
        together = list(group)
        if not all(proves(one, other) for one, other in pairwise(together)):
            doubtful |= {load.file_id for load in together}
    return doubtful


def valid_from(
    ordered: Sequence[Load], local_time: Mapping[dt.datetime, dt.datetime], succeeds: Callable[[Load, Load], bool]
) -> dict[int, dt.datetime]:
    """From when each load's rows hold in a dimension's history. It never runs backwards.

    That is the date in its name, or else the time of its run, which `local_time` gives in the project's zone.
    Loads of one moment are parts of one extract, unless they are undated and the one `succeeds` the other.
    """
    extracts: list[list[Load]] = []
    for load in ordered:
        last = extracts[-1][-1] if extracts else None
        is_simultaneous = last and (last.file_date or last.loaded_at) == (load.file_date or load.loaded_at)
        if last and is_simultaneous and (load.file_date or not succeeds(load, last)):
            extracts[-1].append(load)
        else:
            extracts.append([load])
    firsts = [extract[0] for extract in extracts]
    times = [_midnight(load.file_date) if load.file_date else local_time[load.loaded_at] for load in firsts]
    for index, load in reversed(list(enumerate(firsts[:-1]))):
        # A backfill without a date held until its successor. So did the first extract, which reaches back anyway.
        is_movable = load.loaded_at > firsts[index + 1].loaded_at or load.loaded_at == firsts[0].loaded_at
        if not load.file_date and is_movable and times[index] >= times[index + 1]:
            times[index] = times[index + 1] - TICK
    for index, load in enumerate(firsts[1:], 1):
        if times[index] <= times[index - 1]:
            times[index] = max(local_time[load.loaded_at], times[index - 1] + TICK)
    return {load.file_id: time for extract, time in zip(extracts, times, strict=True) for load in extract}


def latest_dates(ordered: Sequence[Load]) -> dict[int, dt.datetime]:
    """For a dimension without history: the latest date in any name up to each load."""
    dates, latest = {}, dt.date.min
    for load in ordered:
        latest = max(latest, load.file_date or latest)
        dates[load.file_id] = _midnight(latest)
    return dates


class _Latest:
    """The greatest date and numbers among some loads, which saves comparing most new loads with each of them."""

    def __init__(self, loads: Iterable[Load]) -> None:
        self.date = dt.date.min
        self.numbers: dict[object, tuple[int, ...]] = {}
        for load in loads:
            name = parse_name(load.path)
            self.date = max(self.date, load.file_date or self.date)
            series = load.file_date, name.words
            self.numbers[series] = max(self.numbers.get(series, ()), name.numbers)

    def may_be_later_than(self, load: Load) -> bool:
        name = parse_name(load.path)
        highest = self.numbers.get((load.file_date, name.words), ())
        return (load.file_date or self.date) < self.date or name.numbers < highest


class _AcrossSources:
    def __init__(self, load: Load) -> None:
        self.load = load

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _AcrossSources) and not (self < other or other < self)

    def __lt__(self, other: "_AcrossSources") -> bool:
        return (compare_names(self.load, other.load) or _compare(self.load.arrival, other.load.arrival)) < 0


def _readings(one: int, other: int) -> Iterator[tuple[object, object]]:
    """Two numbers as such, and as dates with the year last if they can be that."""
    yield one, other
    for width, form in ((6, "%d%m%y"), (6, "%m%d%y"), (8, "%d%m%Y"), (8, "%m%d%Y")):
        if all(10 ** (width - 2) <= number < 10**width for number in (one, other)):
            with suppress(ValueError):
                dates = [dt.datetime.strptime(f"{number:0{width}}", form) for number in (one, other)]
                if all(2000 <= date.year < 2050 for date in dates) and abs(dates[0] - dates[1]).days <= 366:
                    yield dates[0], dates[1]


def _arrived_later(one: Load, other: Load) -> bool:
    return compare_names(one, other) == 0 and _arrival_key(one) > _arrival_key(other)


def _name_key(load: Load) -> tuple[object, ...]:
    return load.file_date or dt.date.min, parse_name(load.path).sort_key


def _arrival_key(load: Load) -> tuple[object, ...]:
    return load.arrival, _name_key(load)


def _modified_ns(load: Load) -> int:
    return load.modified_ns or int(load.loaded_at.replace(tzinfo=dt.UTC).timestamp() * 1e9)


def _midnight(date: dt.date) -> dt.datetime:
    return dt.datetime.combine(date, dt.time.min)


def _compare(one: object, other: object) -> int:
    return int(one > other) - int(one < other)  # type: ignore[operator]
