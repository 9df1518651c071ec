"""Aggregates the input rows into regular time series, and turns computed arrays back into SQL results."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warehouse.engine.arrays import Floats, Integers, to_arrow, to_columns, to_table
from warehouse.engine.render import Name, Sql, compose, names, render
from warehouse.engine.session import logged
from warehouse.errors import DataError, OptionError, counted
from warehouse.mining.method import Job
from warehouse.mining.series.options import SeriesOptions
from warehouse.mining.series.partial_periods import partial_steps
from warehouse.mining.series.time_axis import TimeAxis, read_time_axis

MAX_POINTS = 200_000_000
BATCH_SIZE = 1 << 16  # values processed at once: few enough to fit the CPU cache


@dataclass(frozen=True)
class Timeline:
    """All the series, concatenated in the order of their keys, with a value for every period.

    A series' *number* is its index in that order. A *position* is an index into `values`.
    """

    job: Job
    options: SeriesOptions
    axis: TimeAxis
    observations: Name  # a view of the input's rows, with their keys, regressors, step and value
    extents: Name  # a table with each series' number, keys and range of steps
    first_steps: Integers  # (n_series,)
    offsets: Integers  # (n_series + 1,): series i is values[offsets[i]:offsets[i + 1]]
    values: Floats  # (n_points,)
    filled: NDArray[np.bool_]  # (n_points,): true where a missing value was filled in
    notes: list[str]

    def __len__(self) -> int:
        return len(self.first_steps)

    def equal_length_batches(
        self, n_values: int = BATCH_SIZE, horizon: int = 0
    ) -> Iterator[tuple[Integers, Integers | slice]]:
        """The numbers and positions of series of equal length, shortest first. Each batch reshapes to a matrix."""
        by_length, done = np.argsort(self.lengths, kind="stable"), 0
        for length, count in zip(*np.unique(self.lengths, return_counts=True), strict=True):
            same_length, size = by_length[done : done + count], max(n_values // (length + horizon), 1)
            for batch in np.split(same_length, range(size, count, size)):
                self.job.progress.update(f"series {done + 1:,} of {len(self):,}")
                done += len(batch)
                if batch[-1] - batch[0] < len(batch):  # adjacent series, so a slice avoids a copy
                    yield batch, slice(self.offsets[batch[0]], self.offsets[batch[-1] + 1])
                else:
                    yield batch, (self.offsets[batch, None] + np.arange(length)).ravel()

    def locate_all(self) -> tuple[Integers, Integers]:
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

    def describe_series(self, number: int) -> str:
        if not self.options.series:
            return "the series"
        keys = compose("select {} from {} where series = {}", key_names(self.options), self.extents, number)
        return "series " + ", ".join(f'"{key}"' for key in self.job.db.rows(keys)[0])

    def describe_step(self, step: int) -> str:
        return str(self.job.db.value(compose("select cast({} as varchar)", self.axis.start(step))))

    def describe_time(self, position: int) -> str:
        return self.describe_step(int(self.locate(np.array([position]))[1][0]))

    def describe_position(self, position: int) -> str:
        number = int(self.locate(np.array([position]))[0][0])
        return f"{self.describe_time(position)} in {self.describe_series(number)}"

    def require_positive(self) -> None:
        if (self.values <= 0).any():
            where = self.describe_position(int(np.argmax(self.values <= 0)))
            raise OptionError("seasonality", f"multiplicative needs values above 0, unlike that at {where}.")

    def to_query(self, label: str, columns: Mapping[str, Any], condition: Sql | None = None) -> Sql:
        """A query for NumPy or Arrow columns, in the order given. NaN and masked values become NULL.

        Columns named `series` and `match` hold series numbers, and become the series' keys.
        Those whose names end in `time` hold steps, and become times.
        """
        arrays = {
            name: to_arrow(each, _nulls(each)) if isinstance(each, np.ndarray) else each
            for name, each in columns.items()
        }
        table = to_table({**arrays, "ordinal": np.arange(len(arrays["series"]))})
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
                outputs[column] = self.axis.start(computed) if column.endswith("time") else computed
        return render(
            "mining/series/result",
            rows=self.job.db.share(label, table),
            extents=self.extents,
            roles=roles if self.options.series else [],
            columns=outputs,
            condition=condition,
        )


def _nulls(column: NDArray[Any]) -> NDArray[np.bool_] | None:
    if np.ma.isMaskedArray(column):
        return np.ma.getmaskarray(column)
    return np.isnan(column) if column.dtype.kind == "f" else None


def concatenate_results(parts: Sequence[Mapping[str, Any]], types: Mapping[str, Any]) -> dict[str, Any]:
    """Concatenates partial results and sorts them by series. `types` gives the columns' names, order and types."""
    columns = {
        name: np.concatenate([np.empty(0, kind), *(part[name] for part in parts)], dtype=kind)
        for name, kind in types.items()
    }
    if (columns["series"][1:] >= columns["series"][:-1]).all():
        return columns
    order = np.argsort(columns["series"], kind="stable")
    return {name: column[order] for name, column in columns.items()}


def key_names(options: SeriesOptions) -> list[Name]:
    """The names of the series columns in temporary tables, which cannot clash with the user's names."""
    return names(f"key_{index}" for index in range(len(options.series)))


def read_timeline(
    job: Job, options: SeriesOptions, *, aligned: bool = False, regressors: Sequence[str] = ()
) -> Timeline:
    """With `missing: zero`, every series extends to the end of the input and, if `aligned`, back to its start."""
    db, notes = job.db, list[str]()
    axis = read_time_axis(job, options, notes)
    observations = _observations(job, options, axis, regressors, notes)
    zeros = options.missing == "zero"
    tables = {"observations": observations, "keys": key_names(options)}
    extents = db.step(
        "series_extents", render("mining/series/extents", **tables, common_start=zeros and aligned, common_end=zeros)
    )
    total, rows = db.rows(compose("select sum(points), sum(observations) from {}", extents))[0]
    if not total:
        notes.append("The input has no row with both a time and a value.")
    elif total > MAX_POINTS:
        raise DataError(
            f"The series span {total:,} periods, and the limit is {MAX_POINTS:,}. "
            "Choose a coarser grain or fewer series, or leave out stray times with where."
        )
    first_steps, lengths = to_columns(db.arrow(compose("select first_step, points::bigint from {}", extents)))
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    values, filled = np.zeros(total or 0), np.ones(total or 0, bool)
    timeline = Timeline(job, options, axis, observations, extents, first_steps, offsets, values, filled, notes)

    def fetch(aggregate: str | None) -> None:
        points = render(
            "mining/series/period_values", **tables, extents=extents, aggregate=aggregate, first_step=first_steps[0]
        )
        with logged(points):
            for batch in db.relation(points).to_arrow_reader(BATCH_SIZE):
                _scatter(timeline, *to_columns(batch))

    # With as many rows as periods, try without aggregating. That is right if it leaves no period empty.
    if total and rows == total and options.aggregate != "count":
        fetch(None)
    if filled.any():
        fetch(options.aggregate)
    if not (finite := np.isfinite(values)).all():
        bad = int(finite.argmin())
        raise DataError(
            f"column {options.value}: the value at {timeline.describe_position(bad)} is {values[bad]}. "
            "Leave such rows out with where."
        )
    _fill_missing(timeline)
    return timeline


def _observations(
    job: Job, options: SeriesOptions, axis: TimeAxis, regressors: Sequence[str], notes: list[str]
) -> Name:
    if options.value is None and options.aggregate not in ("sum", "count"):
        raise OptionError("value", f"name the column to take the {options.aggregate} of.")
    if options.value and options.aggregate != "count":
        job.require_numbers("value", options.value)
    rows = render(
        "mining/series/observations",
        source=job.source,
        keys=options.series,
        regressors=regressors,
        time=axis.time,
        step=axis.step(axis.time),
        value=Name(options.value) if options.value else 1,
    )
    null_times = compose("select count(*) from {} where {} is null", job.source, Name(options.time))
    if count := job.db.value(null_times):
        notes.append(f"Left out {counted(count, 'row')} with no time.")
    observations = job.db.view("observations", rows)
    if options.partial == "drop" and options.grain and (steps := partial_steps(job.db, observations, axis)):
        starts = job.db.rows(compose("select {}", [compose("cast({} as varchar)", axis.start(step)) for step in steps]))
        notes.append(
            f"Left out the {axis.grain} of {' and of '.join(starts[0])}, which the input covers only in part. "
            "Set partial to keep to count such periods."
        )
        # The rows stay, without their values, as the period may be forecast from its regressors.
        pattern = "select * replace (case when step not in ({}) then value end as value) from {}"
        return job.db.view("complete_periods", compose(pattern, steps, observations))
    return observations


def _scatter(timeline: Timeline, positions: Integers, values: Floats) -> None:
    """Writes each value at its position, so that the query needs no ORDER BY."""
    in_order = (
        len(positions) and positions[-1] - positions[0] == len(positions) - 1 and (positions[1:] > positions[:-1]).all()
    )
    index = slice(positions[0], positions[-1] + 1) if in_order else positions
    timeline.values[index] = values
    timeline.filled[index] = False


def _fill_missing(timeline: Timeline) -> None:
    values, gaps, rule = timeline.values, np.flatnonzero(timeline.filled), timeline.options.missing
    if not len(gaps):
        return
    periods = counted(len(gaps), timeline.axis.grain or "step")
    if rule == "error":
        raise DataError(
            f"There is no value for {periods} of {len(values):,}, first at {timeline.describe_position(gaps[0])}. "
            "Set missing to zero (nothing happened), interpolate or previous, or choose a coarser grain."
        )
    if rule != "zero":  # each series then begins and ends with a known value, so none is filled from another
        known = np.flatnonzero(~timeline.filled)
        if rule == "interpolate":
            values[gaps] = np.interp(gaps, known, values[known])
        else:
            values[gaps] = values[known[np.searchsorted(known, gaps) - 1]]
    timeline.notes.append(f"Filled {periods} of {len(values):,} by the rule: {rule}.")
