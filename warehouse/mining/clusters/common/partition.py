"""What k-means and k-medoids share: choosing k, numbering the clusters, and assigning the rows to centres."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from warehouse.engine.arrays import Floats, Integers, struct_type, to_arrow, to_table
from warehouse.engine.render import Name, Sql, compose
from warehouse.errors import DataError, counted
from warehouse.mining.clusters.common.assign import assign, assignment_udf
from warehouse.mining.clusters.common.choose_k import choose_k, dequantized
from warehouse.mining.clusters.common.features import Features, sample_indexes
from warehouse.mining.clusters.common.numbering import Numbering
from warehouse.mining.clusters.common.options import Partitioning
from warehouse.mining.clusters.common.report import Report
from warehouse.mining.clusters.common.silhouette import SILHOUETTE_ROWS
from warehouse.mining.clusters.common.space import MetricSpace
from warehouse.mining.clusters.kmeans.lloyd import Lloyd
from warehouse.mining.method import Job, Macro, Result
from warehouse.mining.udfs import ASSIGNMENT_TYPE

ADDED_COLUMNS = ["cluster", "distance"]
DISTANCES_PER_CHUNK = 1 << 20
MAX_INLINED_VALUES = 1000  # with more values in all its centres, the `assign` macro loops over a list of them


@dataclass(frozen=True)
class Centers:
    values: Floats  # (features, clusters), before scaling
    sizes: Floats | Integers
    iterations: int
    converged: bool


class Partitioner(ABC):
    """Splits rows into clusters around centres. Subclasses differ in where they hold the rows."""

    training_data = "the input"  # as messages name it

    features: Features

    def __init__(
        self, job: Job, options: Partitioning, space: MetricSpace, usable_count: int, distinct_count: int
    ) -> None:
        self.job, self.options, self.space = job, options, space
        self.usable_count, self.distinct_count = usable_count, distinct_count
        self.numbering = Numbering(job, self.features.names, by_bounding_box=False)

    @abstractmethod
    def sample(self, size: int) -> Floats:
        """A uniform sample of the points, (features, size)."""

    @abstractmethod
    def assign_rows(self, numbers: Integers, centers: Floats, added: Mapping[str, Name]) -> tuple[Features, Sql]:
        """The input in DuckDB, and a query that adds each row's cluster and distance to it."""

    def label_sample(self, sample: Floats, k: int) -> Integers:
        """Clusters a sample quickly, to try a value of k."""
        centers = Lloyd(sample, threads=self.job.db.threads).fit(k, 3, np.random.default_rng(self.options.seed)).centers
        return assign(self.space, sample, centers)[0]

    def choose_centers(self, fit: Callable[[int], Centers]) -> tuple[Centers, list[str]]:
        """Fits the given k, or the one that `auto` chooses. Also returns notes for the user."""
        k = self.options.k
        if not self.usable_count:
            return Centers(np.zeros((len(self.features.each), 0)), np.zeros(0), 0, True), []
        if self.distinct_count < (2 if k == "auto" else k):
            raise DataError(
                f"Cannot make {'several' if k == 'auto' else k} clusters: {self.training_data} has only "
                f"{counted(self.distinct_count, 'distinct point')}. Set k to {self.distinct_count} or less."
            )
        if k != "auto":
            return fit(k), []
        sample = self.sample(SILHOUETTE_ROWS)
        distinct_count = max(2, np.unique(sample, axis=1).shape[1])
        sample = dequantized(sample, np.random.default_rng(self.options.seed))

        def label(k: int) -> Integers:
            self.job.progress.update(f"trying k = {k}")
            return self.label_sample(sample, k)

        previous_k = self.numbering.numbers.size if self.job.same_options else 0
        k, note = choose_k(label, self.space.distances(sample, sample), distinct_count, self.options.max_k, previous_k)
        return fit(k), [note]

    def result(self, centers: Centers, notes: list[str], *, squared_cost: bool = False) -> Result:
        if not centers.converged:
            notes = [*notes, f"Not converged after {counted(centers.iterations, 'iteration')}."]
        numbers = self.numbering.assign(centers.values, centers.sizes, self.space.spread)
        order = numbers.argsort()  # a row that is equally near to two centres joins the lower number
        numbers, values = numbers[order], centers.values[:, order]
        features, main = self.assign_rows(numbers, values, self.job.new_columns(ADDED_COLUMNS))
        return Report(features, self.usable_count, ADDED_COLUMNS, self.options.seed, self.space).result(
            main,
            centers=dict(zip(numbers.tolist(), values.T, strict=True)),
            quality={"iterations": centers.iterations, "converged": centers.converged},
            squared_cost=squared_cost,
            macros={"assign": Macro(features.columns, self._assign_macro(features, numbers, values))},
            state=self.numbering.state(),
            notes=notes,
        )

    def _assign_macro(self, features: Features, numbers: Integers, centers: Floats) -> Sql:
        if self.job.target is None or not numbers.size:
            return Sql("null::integer")
        center, row = features.free_column("_center"), None if features.are_plain else features.free_column("_row")
        return features.render(
            "common/assign_macro",
            values=features.sql(),
            row=row,
            arguments=[compose("{}[{}]", row, index + 1) for index in range(len(centers))] if row else features.sql(),
            center_list=centers.size > MAX_INLINED_VALUES and str(np.vstack([centers, numbers]).T.tolist()),
            listed_center=center,
            listed_values=[compose("{}[{}]", center, index + 1) for index in range(len(centers))],
            numbers=numbers.tolist(),
            centers=centers.T.tolist(),
            origin=self.space.center.tolist(),
            spreads=self.space.divisors.tolist(),
            metric=self.space.metric,
            power=self.space.power,
        )


class InMemoryPartitioner(Partitioner):
    """Holds the points of all usable rows, or of a sample of `limit` of them.

    Medoids are rows of the input, so they need `keep_values`. Otherwise the values are scaled in place, to save memory.
    """

    def __init__(
        self,
        job: Job,
        options: Partitioning,
        metric: str = "euclidean",
        p: float | None = None,
        *,
        limit: int | None = None,
        keep_values: bool = False,
    ) -> None:
        self.features = features = Features(job, options.columns, options.scale or "none", metric)
        self.matrix = matrix = features.read(limit=limit, seed=options.seed)
        self.point_count = matrix.row_indexes.size
        self.is_sampled = limit is not None and features.row_count > limit
        if self.is_sampled:
            self.training_data = f"a sample of {counted(self.point_count, 'row')}"
        space = features.fit_space(None if self.is_sampled else matrix.values, options.scale or "none", metric, p)
        usable_count = features.usable_count if self.is_sampled else self.point_count
        super().__init__(job, options, space, usable_count, matrix.distinct_count)
        self.points = space.to_points(matrix.values) if keep_values else matrix.values
        if not keep_values and not space.is_identity:
            features.for_each(self._scale_in_place, range(len(self.points)), self.point_count)

    def sample(self, size: int) -> Floats:
        return self.points[:, sample_indexes(self.point_count, size, np.random.default_rng(self.options.seed))]

    def assign_rows(self, numbers: Integers, centers: Floats, added: Mapping[str, Name]) -> tuple[Features, Sql]:
        db, center_points = self.job.db, self.space.to_points(centers)
        if self.is_sampled and numbers.size:
            body = assignment_udf(self.space, center_points, numbers)
            udf = db.function("_assign", body, [struct_type(len(centers))], ASSIGNMENT_TYPE)
            assignments = db.step("assignments", self.features.render("common/assignments", udf=udf))
        else:
            assignments = db.share("assignments", self._assignments(numbers, center_points))
        return self.features, self.features.render("common/assigned_rows", assignments=assignments, added=added)

    def _assignments(self, numbers: Integers, centers: Floats) -> pa.Table:
        """The cluster and distance of each row of the input, in its order."""
        row_count, chunk_size = self.features.row_count, DISTANCES_PER_CHUNK // max(len(numbers), 32)
        clusters, distances = np.full(row_count, -1, np.int32), np.zeros(row_count)
        small_numbers = numbers.astype(np.int32)

        def assign_chunk(start: int) -> None:
            rows = self.matrix.row_indexes[start : start + chunk_size]
            labels, distances[rows] = assign(self.space, self.points[:, start : start + chunk_size], centers)
            clusters[rows] = small_numbers[labels]

        self.features.for_each(assign_chunk, range(0, self.point_count, chunk_size), self.point_count)
        is_null = clusters < 0 if self.point_count < row_count else None
        return to_table({"cluster": to_arrow(clusters, is_null), "distance": to_arrow(distances, is_null)})

    def _scale_in_place(self, feature: int) -> None:
        self.points[feature] -= self.space.center[feature]
        self.points[feature] /= self.space.divisors[feature]
