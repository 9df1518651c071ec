"""Count, range, mean and deviation of columns, the same to the last digit in any row order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import DataError
from warehouse.mining.scaling.vectors import Floats, matrix

LARGEST = 1e150  # the square of a larger number may be no double
STACKED_COLUMNS, STACKED_ROWS = 6, 15_000  # with as many columns and no more rows, planning outweighs the work
FIGURES = ("count", "low", "high", "mean", "deviation")


def summary(db: Session, table: Name, columns: Sequence[str], by: Sequence[str] = (), *, moments: bool = True) -> Sql:
    """A row per group: its key as `key_1`, …, and for each of the `FIGURES` a list by column.

    A short, wide table is stacked into one column, so that the plan stays small. The figures are the same.
    """
    keys = key_names(by)
    few = compose("select count(*) from (select 1 as one from {} limit {}) as few", table, STACKED_ROWS + 1)
    if not db.has_ordered_lists or len(columns) < STACKED_COLUMNS or not 0 < db.value(few) <= STACKED_ROWS:
        return render("mining/scaling/summary", table=table, columns=columns, by=by, keys=keys, moments=moments)
    stacked = db.view("stacked", render("mining/scaling/stacked", table=table, columns=columns, by=by, keys=keys))
    places = [*(key.last for key in keys), "place"]
    figures = summary(db, stacked, ["value"], places, moments=moments)
    return render("mining/scaling/unstacked", figures=figures, keys=keys, place=key_names(places)[-1])


def key_names(by: Sequence[str]) -> list[Name]:
    return [Name(f"key_{place + 1}") for place in range(len(by))]


@dataclass(frozen=True)
class Statistics:
    """Each figure by group and column. It is NaN where a group has no finite value."""

    count: Floats
    low: Floats
    high: Floats
    mean: Floats
    deviation: Floats

    @classmethod
    def read(cls, db: Session, summarized: Sql | Name, columns: Sequence[str]) -> Self:
        query = summarized if isinstance(summarized, Sql) else compose("select * from {}", summarized)
        rows = db.relation(query).to_arrow_table()
        statistics = cls(*(matrix(rows[figure], len(columns)) for figure in FIGURES))
        require_moderate(columns, statistics.low, statistics.high)
        return statistics

    def center_and_spread(self, scale: str) -> tuple[Floats, Floats]:
        return (self.mean, self.deviation) if scale == "zscore" else (self.low, self.high - self.low)


def require_moderate(columns: Sequence[str], low: Floats, high: Floats, largest: float = LARGEST) -> None:
    huge = np.atleast_2d((low < -largest) | (high > largest)).any(axis=0)
    if huge.any():
        raise DataError(
            f'Column "{columns[int(huge.argmax())]}" has values beyond ±{largest:g}, too large to compute with. '
            "Divide it by a constant or, if they stand for missing values, leave them out with `where`."
        )
