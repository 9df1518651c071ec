"""Turns a column into features. An encoding is fitted to the labelled rows, and kept with the model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.errors import DataError, OptionError
from warehouse.mining.method import Job

Matrix = NDArray[np.float32]

MAX_CATEGORIES = 100
LINEAR_RANGE = 3  # a number stays about as it is up to this many spreads from the median, and is logarithmic beyond
MAX_MAGNITUDE = 1e30
TIME_TYPES = ("DATE", "TIME", "INTERVAL")


@dataclass(frozen=True)
class Encoding:
    """One-hot features for a column that has `categories`. Any other is scaled, and perhaps flagged where NULL."""

    column: str
    sql_type: str
    categories: list[str | None] | None = None
    center: float = 0
    spread: float = 1
    flags_missing: bool = False

    @property
    def continuous(self) -> list[bool]:
        """For each feature, whether it is a number and not an indicator."""
        if self.categories is None:
            return [True] + [False] * self.flags_missing
        return [False] * max(len(self.categories), 1)

    def as_number(self, column: Name) -> Sql:
        """SQL for the number that `features` takes: the value itself, or the index of its category, or -1."""
        if self.categories is not None:
            pattern = "coalesce(list_position([{}]::varchar[], cast({} as varchar)) - 1, -1)"
            return compose(pattern, self.categories, column)
        if self.sql_type.startswith(TIME_TYPES):
            return compose("epoch(cast({} as {}))", column, Sql(self.sql_type))
        return compose("cast({} as double)", column)

    def features(self, numbers: NDArray[Any]) -> NDArray[Any]:
        """Scaled, since trees work in single precision, and SMOTE and regression are misled by outliers."""
        if self.categories is not None:
            indicators: NDArray[np.bool_] = numbers[:, None] == np.arange(len(self.continuous))
            return indicators
        if np.isinf(numbers).any():
            raise DataError(f"column {self.column}: it holds an infinite value. Leave such rows out.")
        missing = np.isnan(numbers)
        with np.errstate(over="ignore"):
            scaled = np.where(missing, 0, (numbers - self.center) / self.spread).clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)
        compressed = LINEAR_RANGE * np.arcsinh(scaled / LINEAR_RANGE)
        return np.column_stack([compressed, missing] if self.flags_missing else [compressed]).astype(np.float32)


def fit_encoding(job: Job, column: str, rows: Name, stored: Name, notes: list[str]) -> Encoding:
    """`stored` is the name of the input's `column` in the numbered `rows`."""
    sql_type = job.columns[column]
    if sql_type.endswith("]") or sql_type.startswith(("STRUCT", "MAP", "UNION", "BLOB")):
        raise OptionError("columns", f'column "{column}" holds {sql_type}, not numbers, times or categories.')
    if job.is_numeric(column) or sql_type.startswith(("BOOLEAN", *TIME_TYPES)):
        number = Encoding(column, sql_type).as_number(stored)
        [(center, spread, has_missing)] = job.db.rows(render("mining/classify/scale", rows=rows, number=number))
        return Encoding(column, sql_type, None, center, spread, has_missing)
    categories = job.db.rows(render("mining/classify/categories", rows=rows, column=stored, limit=MAX_CATEGORIES))
    # A unique value cannot be in both a training and a test fold.
    repeated = [category for category, count, _ in categories if count > 1]
    if not repeated:
        notes.append(f'No value of "{column}" occurs twice, so there is nothing to learn from it.')
    elif (count := categories[0][2]) > MAX_CATEGORIES:
        notes.append(f'"{column}" has {count:,} values. All but the commonest {len(repeated)} count as one.')
    return Encoding(column, sql_type, repeated)
