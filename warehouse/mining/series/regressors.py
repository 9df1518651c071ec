"""Reads the regressors of each series, for its own periods and for those to be forecast."""

from typing import NamedTuple

import numpy as np

from warehouse.engine.arrays import Floats, to_columns
from warehouse.engine.render import Name, Sql, compose, render
from warehouse.errors import DataError, OptionError
from warehouse.mining.series.timeline import MAX_POINTS, Timeline, key_names

MAX_CATEGORIES = 50


class Regressor(NamedTuple):
    column: str
    value: Sql
    category: str | None = None


def read_regressors(timeline: Timeline, columns: list[str], horizon: int) -> Floats:
    """A row for each number or truth value, and for each category of a text.

    Shape (n_regressors, n_points + n_series * horizon): as `timeline.values`, with the horizon after every series.
    """
    lengths = timeline.lengths + horizon
    if not (columns and len(timeline)):
        return np.empty((0, lengths.sum()))
    last_steps = timeline.first_steps + lengths - 1
    _require_future_rows(timeline, int(last_steps.max()))
    regressors = [each for index, name in enumerate(columns) for each in _regressors(timeline, name, index)]
    if len(regressors) * lengths.sum() > MAX_POINTS:
        raise OptionError("regressors", f"all the series together may have at most {MAX_POINTS:,} of their values.")
    names = [each.column for each in regressors]
    matrix = _fetch(timeline, [each.value for each in regressors], horizon)
    for name, values in zip(names, matrix, strict=True):
        if not timeline.job.is_numeric(name):
            values[np.isnan(values)] = 0
        elif not (is_finite := np.isfinite(values)).all():
            ends, position = np.cumsum(lengths), is_finite.argmin()
            number = int(np.searchsorted(ends, position, side="right"))
            when = timeline.describe_step(int(last_steps[number] - (ends[number] - 1 - position)))
            raise DataError(
                f'The regressor "{name}" has no number for {when} in {timeline.describe_series(number)}. '
                "Give it one in every period, from a calendar if need be."
            )
    _note_constants(timeline, regressors, matrix, horizon)
    return matrix


def _fetch(timeline: Timeline, expressions: list[Sql], horizon: int) -> Floats:
    """NaN where no row gives a regressor. A row without a value may leave keys open, and the most specific row wins."""
    db, keys = timeline.job.db, key_names(timeline.options)
    matrix = np.full((len(expressions), len(timeline.values) + len(timeline) * horizon), np.nan)
    open_keys = compose(
        "cast([{}] as boolean[])", [compose("value is null and {} is null", key) for key in keys] or Sql("")
    )
    patterns = db.rows(compose("select distinct {} from {} order by 1", open_keys, timeline.observations))
    for (is_open,) in sorted(patterns, key=lambda row: -sum(row[0])):
        query = render(
            "mining/series/regressor_values",
            observations=timeline.observations,
            extents=timeline.extents,
            condition=compose("{} = [{}]", open_keys, is_open or Sql("")),
            keys=[key for key, left_open in zip(keys, is_open, strict=True) if not left_open],
            expressions=expressions,
            horizon=horizon,
        )
        positions, *means = to_columns(db.arrow(query))
        matrix[:, positions] = np.where(np.isnan(means), matrix[:, positions], means)
    return matrix


def _regressors(timeline: Timeline, name: str, index: int) -> list[Regressor]:
    """The column itself, or a truth value for each of its categories."""
    job, column = timeline.job, Name(f"regressor_{index}")
    if job.is_numeric(name) or job.columns[name] == "BOOLEAN":
        return [Regressor(name, compose("{}", column))]
    pattern = "select distinct cast({0} as varchar) from {1} where {0} is not null order by 1 limit {2}"
    categories = job.db.rows(compose(pattern, column, timeline.observations, MAX_CATEGORIES + 1))
    if len(categories) > MAX_CATEGORIES:
        raise OptionError(
            "regressors", f'"{name}" has over {MAX_CATEGORIES} different values. Group them, or make it true or false.'
        )
    flags = [Regressor(name, compose("cast({} as varchar) = {}", column, each), each) for (each,) in categories]
    return flags or [Regressor(name, Sql("false"))]


def _require_future_rows(timeline: Timeline, last_step: int) -> None:
    reached = timeline.job.db.value(compose("select max(step) from {}", timeline.observations))
    if reached < last_step:
        raise DataError(
            f"The forecast runs to {timeline.describe_step(last_step)}, but the input's regressors end at "
            f"{timeline.describe_step(reached)}. Add rows that have the time and the regressors but no value, "
            "as with `union all by name` and a calendar, or shorten the horizon."
        )


def _note_constants(timeline: Timeline, regressors: list[Regressor], matrix: Floats, horizon: int) -> None:
    is_past = np.ones(matrix.shape[1], bool)
    is_past[(np.cumsum(timeline.lengths + horizon)[:, None] - 1 - np.arange(horizon))] = False
    past, starts = matrix[:, is_past], timeline.offsets[:-1]
    varies = np.maximum.reduceat(past, starts, axis=1) > np.minimum.reduceat(past, starts, axis=1)
    is_coming = matrix[:, ~is_past].reshape(len(matrix), len(timeline), horizon).any(axis=2)
    is_new = is_coming & (np.maximum.reduceat(past, starts, axis=1) == 0)
    for regressor, count in zip(regressors, is_new.sum(axis=1), strict=True):
        if count and regressor.category is not None:
            timeline.notes.append(
                f'"{regressor.column}" was never "{regressor.category}" in the past of {count:,} series, so that has '
                "no effect there. Name it as an earlier one that it is like."
            )
    names = [each.column for each in regressors]
    for name in dict.fromkeys(names):
        if constant := np.sum(~varies[np.array(names) == name].any(axis=0)):
            timeline.notes.append(
                f'"{name}" never changed in the past of {constant:,} series, so it has no effect there.'
            )
