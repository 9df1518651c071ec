"""What k-means and the medoid methods share: choosing k, numbering, and applying the centres."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from warehouse.engine.render import Name, Sql, compose
from warehouse.errors import DataError, counted
from warehouse.mining.clusters.assign import ASSIGNMENT, assigner, finder
from warehouse.mining.clusters.features import Features, some
from warehouse.mining.clusters.numbering import Numbering
from warehouse.mining.clusters.options import Medoids, Partitioning
from warehouse.mining.clusters.report import Report
from warehouse.mining.clusters.silhouette import SAMPLE, silhouette
from warehouse.mining.clusters.space import Space
from warehouse.mining.method import Job, Macro, Result
from warehouse.mining.scaling.vectors import Floats, Integers, row_type

ADDED = ["cluster", "distance"]
PAIRS_AT_ONCE = 1 << 20  # of a row and a centre
SPELLED_OUT = 1000  # the most values of centres that each get their own expression in the macro


@dataclass(frozen=True)
class Centers:
    values: Floats  # in the data's own units, a row per feature
    sizes: Floats | Integers
    iterations: int
    converged: bool


class Partition(ABC):
    """Rows to split around centres. A subclass knows where they are held."""

    searched = "the input"  # what the centres are looked for in

    def __init__(self, job: Job, options: Partitioning, space: Space, usable: int, distinct: int) -> None:
        self.job, self.options, self.space = job, options, space
        self.usable, self.distinct = usable, distinct
        self.numbering = Numbering(job, options.columns, boxes=False)

    @abstractmethod
    def sample(self, size: int) -> Floats:
        """Points that stand for all."""

    @abstractmethod
    def labelled(self, numbers: Integers, centers: Floats, added: Mapping[str, Name]) -> tuple[Features, Sql]:
        """The rows as DuckDB has them, and a query that gives each its cluster and distance."""

    def result(self, fit: Callable[[int], Centers], *, squared: bool = False) -> Result:
        """Fits the k that was asked for, or each that `auto` tries. The cost may be of `squared` distances."""
        centers, notes = self._best(fit)
        if not centers.converged:
            notes.append(f"Not converged after {counted(centers.iterations, 'iteration')}.")
        numbers = self.numbering.assign(centers.values, centers.sizes, self.space.spread)
        order = numbers.argsort()  # a row that is equally near to two centres joins the lower number
        numbers, values = numbers[order], centers.values[:, order]
        features, main = self.labelled(numbers, values, self.job.new_columns(ADDED))
        return Report(features, self.usable, ADDED, self.options.seed, self.space).result(
            main,
            centers=dict(zip(numbers.tolist(), values.T, strict=True)),
            figures={"iterations": centers.iterations, "converged": centers.converged},
            squared=squared,
            macros={"assign": Macro(features.columns, self._macro(features, numbers, values))},
            state=self.numbering.state(),
            notes=notes,
        )

    def _best(self, fit: Callable[[int], Centers]) -> tuple[Centers, list[str]]:
        k = self.options.k
        if not self.usable:
            return Centers(np.zeros((len(self.options.columns), 0)), np.zeros(0), 0, True), []
        if self.distinct < (2 if k == "auto" else k):
            raise DataError(
                f"Cannot make {'several' if k == 'auto' else k} clusters: {self.searched} has only "
                f"{counted(self.distinct, 'distinct point')}. Set k to {self.distinct} or less."
            )
        if k != "auto":
            return fit(k), []
        sample = self.sample(SAMPLE)
        distances = self.space.distances(sample, sample)
        tried = []
        for each in range(2, min(self.options.max_k, self.distinct) + 1):
            self.job.progress.update(f"trying k = {each}")
            centers = fit(each)
            labels, _ = finder(self.space, self.space.points(centers.values), sample.shape[1])(sample)
            tried.append((silhouette(distances, labels) or 0.0, each, centers))
        score, chosen, centers = max(tried, key=lambda trial: trial[0])
        return centers, [f"Chose k = {chosen}: of 2 to {tried[-1][1]}, it has the best silhouette ({score:.2f})."]

    def _macro(self, features: Features, numbers: Integers, values: Floats) -> Sql:
        if self.job.target is None or not numbers.size:
            return Sql("null::integer")
        return features.render(
            "assign_macro",
            listed=values.size > SPELLED_OUT and str(np.vstack([values, numbers]).T.tolist()),
            row=features.spare,
            values=[compose("{}[{}]", features.spare, place + 1) for place in range(len(values))],
            numbers=numbers.tolist(),
            centers=values.T.tolist(),
            origin=self.space.center.tolist(),
            spreads=self.space.divisors.tolist(),
            metric=self.space.metric,
            power=self.space.power,
        )


class InMemory(Partition):
    """Holds the points of all usable rows, or of a sample of `limit` of them."""

    def __init__(self, job: Job, options: Partitioning, limit: int | None = None) -> None:
        metric, p = (options.metric, options.p) if isinstance(options, Medoids) else ("euclidean", None)
        self.features = features = Features(job, options.columns)
        features.check_domain(metric)
        values = features.read(limit=limit, seed=options.seed)
        self.rows, self.count = values.rows, values.rows.size
        self.sampled = limit is not None and features.total > limit
        if self.sampled:
            self.searched = f"a sample of {counted(self.count, 'row')}"
        space = features.space(None if self.sampled else values, options.scale, metric, p)
        super().__init__(job, options, space, features.usable_count if self.sampled else self.count, values.distinct)
        self.values = self.points = values.matrix
        if isinstance(options, Medoids):
            self.points = space.points(self.values)
        elif not space.is_plain:  # means need no values, so the points take their place
            features.each(self._scale_in_place, range(len(self.values)), self.count)

    def earlier_centers(self) -> Floats | None:
        """Last run's centres, as points."""
        known = self.job.same_options and self.numbering.numbers.size
        return self.space.points(self.numbering.outlines) if known else None

    def sample(self, size: int) -> Floats:
        return self.points[:, some(self.count, size, np.random.default_rng(self.options.seed))]

    def labelled(self, numbers: Integers, centers: Floats, added: Mapping[str, Name]) -> tuple[Features, Sql]:
        db = self.job.db
        if self.sampled and numbers.size:
            assign = assigner(self.space, centers, numbers, self.usable)
            udf = db.function("_assign", assign, [row_type(len(centers))], ASSIGNMENT)
            found = db.step("found", self.features.render("nearest", udf=udf))
        else:
            found = db.share("found", self._nearest(numbers.astype(np.int32), self.space.points(centers)))
        return self.features, self.features.render("assigned", found=found, added=added)

    def _nearest(self, numbers: np.typing.NDArray[np.int32], centers: Floats) -> pa.Table:
        """The cluster and distance of each row of the table, in its order."""
        total, size = self.features.total, PAIRS_AT_ONCE // max(len(numbers), 32)
        clusters, distances = np.full(total, -1, np.int32), np.zeros(total)
        find = finder(self.space, centers, self.count)

        def label(start: int) -> None:
            rows = self.rows[start : start + size]
            places, distances[rows] = find(self.points[:, start : start + size])
            clusters[rows] = numbers[places]

        self.features.each(label, range(0, self.count, size), self.count)
        unusable = clusters < 0 if self.count < total else None
        return pa.table({"cluster": pa.array(clusters, mask=unusable), "distance": pa.array(distances, mask=unusable)})

    def _scale_in_place(self, place: int) -> None:
        self.points[place] -= self.space.center[place]
        self.points[place] /= self.space.divisors[place]
