"""Reads the columns to cluster by, in an order that depends on their values alone."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import DataError
from warehouse.mining.clusters.space import Space
from warehouse.mining.compiled import in_parallel
from warehouse.mining.method import Job
from warehouse.mining.scaling.statistics import Statistics, require_moderate, summary
from warehouse.mining.scaling.tables import stored
from warehouse.mining.scaling.vectors import Floats, Integers, floats

THREADED_ROWS = 100_000  # with fewer, starting threads costs more than it saves


@dataclass(frozen=True)
class Values:
    """Usable rows: those whose every feature is finite."""

    matrix: Floats  # a row per feature
    rows: Integers  # where each stands in the table
    distinct: int = 0  # known only for values in canonical order


class Features:
    """The input of a clustering."""

    def __init__(self, job: Job, columns: Sequence[str]) -> None:
        job.require_numbers("columns", *(each for each in columns if job.columns[each] != "BOOLEAN"))
        self.job, self.db, self.columns = job, job.db, list(columns)
        self.table = stored(job)
        self.spare = job.new_columns(["_spare"])["_spare"]  # for a working column

    @cached_property
    def total(self) -> int:
        return self.db.count(self.table)

    @cached_property
    def threads(self) -> int:
        return self.db.threads

    @cached_property
    def usable(self) -> Name:
        """A view of the usable rows."""
        return self.db.view("usable", self.render("usable"))

    @cached_property
    def statistics(self) -> Statistics:
        """Of the usable rows, as one group."""
        return Statistics.read(self.db, summary(self.db, self.usable, self.columns), self.columns)

    @property
    def usable_count(self) -> int:
        return int(self.statistics.count[0, 0])

    def render(self, template: str, **values: object) -> Sql:
        return render(f"mining/clusters/{template}", **{"table": self.table, "columns": self.columns, **values})

    def read(self, *, canonical: bool = True, limit: int | None = None, seed: int = 0) -> Values:
        """All usable rows, or a uniform sample if the table has more than `limit`."""
        if limit and self.total > limit:
            return self._values(sample(self.db, self.usable, self.columns, limit, seed), canonical)
        return self._values(fetch(self.db, self.render("numbers", hashed=canonical)), canonical)

    def space(self, values: Values | None, scale: str, metric: str = "euclidean", p: float | None = None) -> Space:
        """Fits the scaling: to `values`, which must be all rows in canonical order, or else in SQL."""
        width = len(self.columns)
        center, spread = np.zeros(width), np.ones(width)
        if scale == "none" and p and p > 2:  # the powers of the gaps must be doubles too
            require_moderate(self.columns, self.statistics.low, self.statistics.high, 10.0 ** (300 // p))
        if scale == "none" or metric in ("haversine", "jaccard") or (values and not values.rows.size):
            return Space(center, spread, metric, p)
        if values is None:
            centers, spreads = self.statistics.center_and_spread(scale)
            return Space(centers[0], spreads[0], metric, p)

        def fit(place: int) -> None:
            column = values.matrix[place]
            low, high = column.min(), column.max()
            if scale == "minmax" or low == high:
                center[place], spread[place] = low, high - low
            else:
                center[place], spread[place] = column.mean(), column.std()

        self.each(fit, range(width), values.rows.size)
        return Space(center, spread, metric, p)

    def check_domain(self, metric: str) -> None:
        """Refuses values that the metric has no meaning for."""
        if metric == "haversine":
            rules = ["{} between -90 and 90", "{} between -360 and 360"]
            wish = "haversine takes latitude and then longitude, in degrees"
        elif metric == "jaccard":
            rules, wish = ["{} in (0, 1)"] * len(self.columns), "jaccard takes columns of 0 and 1, or booleans"
        else:
            return
        for column, rule in zip(self.columns, rules, strict=True):
            number = compose("{}::double", Name(column))
            query = compose("select min({}) from {} where not ({})", number, self.usable, compose(rule, number))
            if (value := self.db.value(query)) is not None:
                raise DataError(f'Column "{column}" holds {value:g}, but {wish}.')

    def each(self, work: Callable[[int], None], pieces: Iterable[int], rows: int) -> None:
        """Spreads work on this many rows over threads, if that pays."""
        in_parallel(work, pieces, self.threads if rows >= THREADED_ROWS else 1)

    def _values(self, table: pa.Table, canonical: bool) -> Values:
        width, distinct = len(self.columns), 0
        usable = table["usable"].to_numpy()
        rows = np.flatnonzero(usable)
        if canonical:
            rows, distinct = _by_hash(table["hash"].to_numpy(), rows)
        matrix = np.empty((width, rows.size))
        low, high = np.zeros(width), np.zeros(width)

        def copy(place: int) -> None:
            floats(table[place]).take(rows, out=matrix[place], mode="clip")
            low[place], high[place] = matrix[place].min(initial=0), matrix[place].max(initial=0)

        self.each(copy, range(width), rows.size)
        require_moderate(self.columns, low, high)
        return Values(matrix, rows, distinct)


def fetch(db: Session, query: Sql) -> pa.Table:
    return db.relation(query).to_arrow_table()


def sample(db: Session, table: Name, columns: Sequence[str], size: int, seed: int) -> pa.Table:
    """A uniform sample of usable rows, whatever their order. Only their hashes are held in memory."""
    numbers = render("mining/clusters/numbers", table=table, columns=columns, hashed=True)
    hashes = np.sort(fetch(db, compose("select hash from (\n{}\n)", numbers))["hash"].to_numpy())
    chosen = hashes[some(hashes.size, size, np.random.default_rng(seed))]
    with db.scope():
        drawn = db.share("drawn", pa.table({"hash": chosen}))
        return fetch(db, render("mining/clusters/drawn", numbers=numbers, drawn=drawn))


def some(count: int, size: int, random: np.random.Generator) -> Integers:
    """`size` of the numbers below `count`, or all of them if there are no more, in rising order."""
    return np.arange(count) if count <= size else np.sort(random.choice(count, size, replace=False))


def _by_hash(hashes: NDArray[np.uint64], rows: Integers) -> tuple[Integers, int]:
    """The rows in the order of their hashes, and the number of distinct hashes."""
    # Sorting numbers is far quicker than sorting indexes, so each row rides in the low bits of its hash.
    low_bits = np.uint64((1 << hashes.size.bit_length()) - 1)
    packed = hashes[rows]
    packed &= ~low_bits
    packed |= rows.view(np.uint64)
    packed.sort()
    alike = (packed[1:] ^ packed[:-1]) <= low_bits  # neighbours whose low bits must decide
    packed &= low_bits
    rows = packed.view(np.int64)
    tied = np.flatnonzero(np.r_[alike, False] | np.r_[False, alike]) if alike.any() else rows[:0]
    whole = hashes[rows[tied]]
    if (whole[1:] < whole[:-1]).any():
        again = whole.argsort(kind="stable")
        rows[tied], whole = rows[tied[again]], whole[again]
    return rows, rows.size - int(np.count_nonzero(whole[1:] == whole[:-1]))
