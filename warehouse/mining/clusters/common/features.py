"""Reads the columns to cluster by. Rows come in the order of their hashes, so the input's order has no effect."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from warehouse.engine.arrays import Floats, Integers, to_numpy, to_table
from warehouse.engine.compiled import in_parallel
from warehouse.engine.render import Name, Sql, compose, names, render
from warehouse.engine.session import Session
from warehouse.errors import DataError
from warehouse.mining.clusters.common.encoding import Feature, Indicator, encode
from warehouse.mining.clusters.common.space import MetricSpace
from warehouse.mining.method import Job
from warehouse.mining.scaling.statistics import Statistics, check_magnitude, summary
from warehouse.mining.scaling.vectors import center_and_spread

UNSCALED_METRICS = ("haversine", "jaccard")
MIN_ROWS_FOR_THREADS = 100_000  # with fewer, threads cost more than they save


@dataclass(frozen=True)
class FeatureMatrix:
    values: Floats  # (features, rows)
    row_indexes: Integers  # the position of each row in the input table
    distinct_count: int  # of the rows; counted only if they are sorted by hash


class Features:
    """The input of a clustering. A row is usable if all its features are finite."""

    def __init__(
        self,
        job: Job,
        columns: Sequence[str],
        scale: str = "none",
        metric: str = "euclidean",
        encoded: Sequence[Feature] = (),
    ) -> None:
        self.job, self.db, self.columns = job, job.db, list(columns)
        self.table = job.materialized()
        if metric == "haversine":
            job.require_numbers("columns", *columns)
        self.each = list(encoded) or encode(job, self.table, columns, "none" if metric in UNSCALED_METRICS else scale)
        self.names = [feature.name for feature in self.each]
        self.labels = feature_labels(len(self.each))
        self.is_indicator = np.array([isinstance(feature, Indicator) for feature in self.each])
        self._check_domain(metric)

    def of(self, job: Job) -> "Features":
        """The same features of another table."""
        return Features(job, self.columns, encoded=self.each)

    @property
    def are_plain(self) -> bool:
        """Whether each feature is a numeric column as it is."""
        return self.names == self.columns

    @cached_property
    def row_count(self) -> int:
        return self.db.count(self.table)

    @cached_property
    def threads(self) -> int:
        return self.db.threads

    @cached_property
    def usable_rows(self) -> Name:
        return self.db.view("usable_rows", self.render("common/usable_rows"))

    @cached_property
    def statistics(self) -> Statistics:
        """The statistics of the usable rows, as one group."""
        return Statistics.read(self.db, summary(self.usable_rows, self.labels), self.names)

    @property
    def usable_count(self) -> int:
        return int(self.statistics.count[0, 0])

    def render(self, template: str, **values: object) -> Sql:
        shared = {"table": self.table, "columns": self.columns, "labels": names(self.labels)}
        return render(f"mining/clusters/{template}", **shared, **{"values": self.sql("source")} | values)

    def sql(self, *qualifier: str) -> list[Sql]:
        return [feature.sql(*qualifier) for feature in self.each]

    def free_column(self, name: str) -> Name:
        """A name for a working column, which no column of the input has."""
        return self.job.new_columns([name])[name]

    def read(self, *, sort_by_hash: bool = True, limit: int | None = None, seed: int = 0) -> FeatureMatrix:
        """All usable rows, or a uniform sample if the table has more than `limit`."""
        if limit and self.row_count > limit:
            table = sample_rows(self.db, self.usable_rows, names(self.labels), limit, seed)
        else:
            table = self.db.arrow(self.render("common/features", with_hash=sort_by_hash))
        row_indexes, distinct_count = np.flatnonzero(to_numpy(table["is_usable"])), 0
        if sort_by_hash:
            row_indexes, distinct_count = _sort_by_hash(to_numpy(table["hash"]), row_indexes)
        width = len(self.each)
        values, low, high = np.empty((width, row_indexes.size)), np.zeros(width), np.zeros(width)

        def copy_column(index: int) -> None:
            to_numpy(table[index]).take(row_indexes, out=values[index], mode="clip")
            low[index], high[index] = values[index].min(initial=0), values[index].max(initial=0)

        self.for_each(copy_column, range(width), row_indexes.size)
        check_magnitude(self.names, low, high)
        return FeatureMatrix(values, row_indexes, distinct_count)

    def fit_space(
        self, values: Floats | None, scale: str, metric: str = "euclidean", p: float | None = None
    ) -> MetricSpace:
        """Fits the scaling to `values`, which must be all usable rows sorted by hash. Without them, SQL fits it."""
        width = len(self.each)
        center, spread = np.zeros(width), np.ones(width)
        if scale == "none" and p and p > 2:  # a difference to the power of p must not overflow
            check_magnitude(self.names, self.statistics.low, self.statistics.high, 10.0 ** (300 // p))
        if scale == "none" or metric in UNSCALED_METRICS or (values is not None and not values.size):
            return MetricSpace(center, spread, metric, p)
        if values is None:
            centers, spreads = self.statistics.center_and_spread(scale)
            center, spread = centers[0].copy(), spreads[0].copy()
        else:

            def fit_column(index: int) -> None:
                center[index], spread[index] = center_and_spread(values[index], scale)

            self.for_each(fit_column, range(width), values.shape[1])
        # Two categories are then as far apart as two rows usually are in a column of z-scores.
        center[self.is_indicator], spread[self.is_indicator] = 0, 1
        return MetricSpace(center, spread, metric, p)

    def _check_domain(self, metric: str) -> None:
        """Refuses values for which the metric is not defined."""
        if metric == "haversine":
            conditions = ["{} between -90 and 90", "{} between -360 and 360"]
            expected = "haversine takes latitude and then longitude, in degrees"
        elif metric == "jaccard":
            conditions, expected = (
                ["{} in (0, 1)"] * len(self.each),
                "jaccard takes columns of 0 and 1, booleans or text",
            )
        else:
            return
        for column, number, condition in zip(self.names, names(self.labels), conditions, strict=True):
            is_valid = compose(condition, number)
            query = compose("select min({}) from {} where not ({})", number, self.usable_rows, is_valid)
            if (value := self.db.value(query)) is not None:
                raise DataError(f'Column "{column}" holds {value:g}, but {expected}.')

    def for_each(self, work: Callable[[int], None], items: Iterable[int], row_count: int) -> None:
        """Calls `work` on each item, in parallel if there are enough rows for that to be faster."""
        in_parallel(work, items, self.threads if row_count >= MIN_ROWS_FOR_THREADS else 1)


def feature_labels(count: int) -> list[str]:
    """The names of features in scratch tables."""
    return [f"x{index + 1}" for index in range(count)]


def sample_rows(db: Session, table: Name, columns: Sequence[Name | Sql], size: int, seed: int) -> pa.Table:
    """A uniform sample that does not depend on row order. Of the other rows, only the hashes are held in memory."""
    with db.scope():
        values, labels = [compose("{}::double", each) for each in columns], names(feature_labels(len(columns)))
        query = render("mining/clusters/common/features", table=table, values=values, labels=labels, with_hash=True)
        features = db.view("features", query)
        hashes = np.sort(to_numpy(db.arrow(compose("select hash from {}", features))["hash"]))
        chosen = hashes[sample_indexes(hashes.size, size, np.random.default_rng(seed))]
        sampled_hashes = db.share("sampled_hashes", to_table({"hash": chosen}))
        return db.arrow(render("mining/clusters/common/sampled_features", features=features, hashes=sampled_hashes))


def sample_indexes(count: int, size: int, random: np.random.Generator) -> Integers:
    """`size` distinct indexes below `count`, or all of them if there are no more, in ascending order."""
    return np.arange(count) if count <= size else np.sort(random.choice(count, size, replace=False))


def _sort_by_hash(hashes: NDArray[np.uint64], rows: Integers) -> tuple[Integers, int]:
    """The row indexes in the order of their hashes, and the number of distinct hashes."""
    # `sort` is far faster than `argsort`, so each row's index replaces the low bits of its hash.
    low_bits = np.uint64((1 << hashes.size.bit_length()) - 1)
    packed = hashes[rows]
    packed &= ~low_bits
    packed |= rows.view(np.uint64)
    packed.sort()
    ties_with_next = (packed[1:] ^ packed[:-1]) <= low_bits
    packed &= low_bits
    rows = packed.view(np.int64)
    # Rows with equal high bits are sorted again, by their full hashes.
    tied = rows[:0]
    if ties_with_next.any():
        tied = np.flatnonzero(np.r_[ties_with_next, False] | np.r_[False, ties_with_next])
    full_hashes = hashes[rows[tied]]
    if (full_hashes[1:] < full_hashes[:-1]).any():
        order = full_hashes.argsort(kind="stable")
        rows[tied], full_hashes = rows[tied[order]], full_hashes[order]
    return rows, rows.size - int(np.count_nonzero(full_hashes[1:] == full_hashes[:-1]))
