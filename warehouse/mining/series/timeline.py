"""Facts in, regular series out; and computed columns back to rows with keys and times."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from warehouse.engine.render import Name, Sql, compose, names, render
from warehouse.errors import DataError, OptionError, counted
from warehouse.mining.method import Job
from warehouse.mining.series.clock import Clock, partial_steps, read_clock
from warehouse.mining.series.options import SeriesOptions

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

MAX_POINTS = 200_000_000
BATCH = 1 << 16


@dataclass(frozen=True)
class Timeline:
    """All the series, laid end to end in the order of their keys, with a value for every period."""

    job: Job
    options: SeriesOptions
    clock: Clock
    extents: Name
    first_steps: Integers
    offsets: Integers  # series i is values[offsets[i]:offsets[i + 1]]
    values: Floats
    filled: NDArray[np.bool_]  # where the rule for missing periods gave the value
    notes: list[str]

    def __len__(self) -> int:
        return len(self.first_steps)

    def each(self) -> Iterator[tuple[int, slice]]:
        """Every series' number and positions."""
        for number in range(len(self)):
            self.job.progress.update(f"series {number + 1:,} of {len(self):,}")
            yield number, slice(self.offsets[number], self.offsets[number + 1])

    def batches(self) -> Iterator[tuple[Integers, Integers | slice]]:
        """The same for equally long series, shortest first, to be worked on as a matrix that fits the cache."""
        by_length, done = np.argsort(self.lengths, kind="stable"), 0
        for length, count in zip(*np.unique(self.lengths, return_counts=True), strict=True):
            alike, size = by_length[done : done + count], max(BATCH // length, 1)
            for batch in np.split(alike, range(size, count, size)):
                self.job.progress.update(f"series {done + 1:,} of {len(self):,}")
                done += len(batch)
                if batch[-1] - batch[0] < len(batch):  # side by side, so they need no copy
                    yield batch, slice(self.offsets[batch[0]], self.offsets[batch[-1] + 1])
                else:
                    yield batch, (self.offsets[batch, None] + np.arange(length)).ravel()

    def everywhere(self) -> tuple[Integers, Integers]:
        """The series and the step of every position."""
        shifts = np.repeat(self.first_steps - self.offsets[:-1], self.lengths)
        return np.repeat(np.arange(len(self)), self.lengths), np.arange(len(self.values)) + shifts

    @property
    def lengths(self) -> Integers:
        return np.diff(self.offsets)

    def locate(self, positions: Integers) -> tuple[Integers, Integers]:
        """The series and the step of each position."""
        series = np.searchsorted(self.offsets, positions, side="right") - 1
        return series, positions - self.offsets[series] + self.first_steps[series]

    def name(self, number: int) -> str:
        """What messages call a series."""
        if not self.options.series:
            return "the series"
        keys = compose("select {} from {} where series = {}", key_names(self.options), self.extents, number)
        return "series " + ", ".join(f'"{key}"' for key in self.job.db.rows(keys)[0])

    def time(self, position: int) -> str:
        """What messages call a period."""
        step = int(self.locate(np.array([position]))[1][0])
        return str(self.job.db.value(compose("select cast({} as varchar)", self.clock.start(step))))

    def place(self, position: int) -> str:
        """What messages call a period of a series."""
        return f"{self.time(position)} in {self.name(int(self.locate(np.array([position]))[0][0]))}"

    def logarithms(self) -> Floats:
        if (self.values <= 0).any():
            place = self.place(int(np.argmax(self.values <= 0)))
            raise OptionError("seasonality", f"multiplicative needs values above 0, unlike that at {place}.")
        return np.log(self.values)

    def rows(self, label: str, columns: Mapping[str, Any], condition: Sql | None = None) -> Sql:
        """A query for computed columns, in the order given. NaN becomes NULL.

        Columns named `series` and `match` hold series numbers, and become the series' keys.
        Those whose names end in `time` hold steps, and become times.
        """
        arrays = {name: pa.array(column, from_pandas=True) for name, column in columns.items()}
        table = pa.table({**arrays, "ordinal": np.arange(len(arrays["series"]))})
        roles = [role for role in ("series", "match") if role in columns]
        taken = set(columns) - set(roles)
        outputs: dict[str, Name | Sql] = {}
        for column in columns:
            if column in roles:
                for key, stored in zip(self.options.series, key_names(self.options), strict=True):
                    output = key if column == "series" else f"match_{key}"
                    while output.casefold() in taken:
                        output = f"series_{output}"
                    taken.add(output.casefold())
                    outputs[output] = Name(column, stored.last)
            else:
                computed = Name("computed", column)
                outputs[column] = self.clock.start(computed) if column.endswith("time") else computed
        return render(
            "mining/series/labelled",
            rows=self.job.db.share(label, table),
            extents=self.extents,
            roles=roles if self.options.series else [],
            columns=outputs,
            condition=condition,
        )


def stacked(parts: Sequence[Mapping[str, Any]], types: Mapping[str, Any]) -> dict[str, Any]:
    """The columns of several results, in the order of the series. `types` gives their names, order and types."""
    columns = {
        name: np.concatenate([np.empty(0, kind), *(part[name] for part in parts)], dtype=kind)
        for name, kind in types.items()
    }
    if (columns["series"][1:] >= columns["series"][:-1]).all():
        return columns
    order = np.argsort(columns["series"], kind="stable")
    return {name: column[order] for name, column in columns.items()}


def key_names(options: SeriesOptions) -> list[Name]:
    """What the scratch tables call the series columns, so that no name of the user's can clash."""
    return names(f"key_{index}" for index in range(len(options.series)))


def read_timeline(job: Job, options: SeriesOptions, *, aligned: bool = False) -> Timeline:
    """Where missing periods are zero, series run on to the input's end and, if `aligned`, from its start."""
    db, notes = job.db, list[str]()
    clock = read_clock(job, options, notes)
    observations = _observations(job, options, clock, notes)
    zeros = options.missing == "zero"
    tables = {"observations": observations, "keys": key_names(options)}
    extents = db.step(
        "extents", render("mining/series/extents", **tables, common_start=zeros and aligned, common_end=zeros)
    )
    total, rows = db.rows(compose("select sum(points), sum(observations) from {}", extents))[0]
    if not total:
        notes.append("The input has no row with both a time and a value.")
    elif total > MAX_POINTS:
        raise DataError(
            f"The series span {total:,} periods, and the limit is {MAX_POINTS:,}. "
            "Choose a coarser grain or fewer series, or leave out stray times with where."
        )
    spans = db.relation(compose("select first_step, points::bigint as points from {}", extents)).fetchnumpy()
    first_steps = np.asarray(spans["first_step"], np.int64)
    offsets = np.concatenate([[0], np.cumsum(np.asarray(spans["points"], np.int64))])
    values, filled = np.zeros(total or 0), np.ones(total or 0, bool)
    timeline = Timeline(job, options, clock, extents, first_steps, offsets, values, filled, notes)

    def fetch(aggregate: str | None) -> None:
        points = render(
            "mining/series/points", **tables, extents=extents, aggregate=aggregate, first_step=first_steps[0]
        )
        for batch in db.relation(points).to_arrow_reader(BATCH):
            _scatter(timeline, *(column.to_numpy() for column in batch.columns))

    # As many rows as periods, and none left out, means one row a period: there is nothing to aggregate.
    if total and rows == total and options.aggregate != "count":
        fetch(None)
    if filled.any():
        fetch(options.aggregate)
    if not (finite := np.isfinite(values)).all():
        bad = int(finite.argmin())
        raise DataError(
            f"column {options.value}: the value at {timeline.place(bad)} is {values[bad]}. "
            "Leave such rows out with where."
        )
    _fill(timeline)
    return timeline


def _observations(job: Job, options: SeriesOptions, clock: Clock, notes: list[str]) -> Name:
    if options.value is None and options.aggregate not in ("sum", "count"):
        raise OptionError("value", f"name the column to take the {options.aggregate} of.")
    if options.value and options.aggregate != "count":
        job.require_numbers("value", options.value)
    rows = render(
        "mining/series/observations",
        source=job.source,
        keys=options.series,
        time=clock.time,
        step=clock.step(clock.time),
        value=Name(options.value) if options.value else 1,
    )
    untimed = compose("select count(*) from {} where {} is null", job.source, Name(options.time))
    if count := job.db.value(untimed):
        notes.append(f"Left out {counted(count, 'row')} with no time.")
    observations = job.db.view("observations", rows)
    matters = options.partial == "drop" or options.aggregate in ("sum", "count")
    if options.grain and matters and (steps := partial_steps(job, clock)):
        starts = job.db.rows(compose("select {}", [clock.start(step) for step in steps]))[0]
        cut = f"The input covers only part of the {clock.grain} of {' and of '.join(map(str, starts))}"
        if options.partial == "drop":
            notes.append(f"{cut}: left out.")
            return job.db.view("whole", compose("from {} where step not in ({})", observations, steps))
        notes.append(f"{cut}. Set partial to drop if that is no real dip.")
    return observations


def _scatter(timeline: Timeline, positions: Integers, values: Floats) -> None:
    """Puts each value in its place, which spares the engine a sort."""
    in_order = (
        len(positions) and positions[-1] - positions[0] == len(positions) - 1 and (positions[1:] > positions[:-1]).all()
    )
    places = slice(positions[0], positions[-1] + 1) if in_order else positions
    timeline.values[places] = values
    timeline.filled[places] = False


def _fill(timeline: Timeline) -> None:
    values, gaps, rule = timeline.values, np.flatnonzero(timeline.filled), timeline.options.missing
    if not len(gaps):
        return
    periods = counted(len(gaps), timeline.clock.grain or "step")
    if rule == "error":
        raise DataError(
            f"There is no value for {periods} of {len(values):,}, first at {timeline.place(gaps[0])}. "
            "Set missing to zero (nothing happened), interpolate or previous, or choose a coarser grain."
        )
    if rule != "zero":  # a series then begins and ends with a value, so nothing is carried from one to the next
        known = np.flatnonzero(~timeline.filled)
        if rule == "interpolate":
            values[gaps] = np.interp(gaps, known, values[known])
        else:
            values[gaps] = values[known[np.searchsorted(known, gaps) - 1]]
    timeline.notes.append(f"Filled {periods} of {len(values):,} by the rule: {rule}.")
