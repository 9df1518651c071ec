"""What k-means and the medoid methods share: choosing k, numbering, and applying the centres."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from warehouse.engine.render import Sql
from warehouse.errors import DataError, counted
from warehouse.mining.clusters.assign import ASSIGNMENT, assigner, finder
from warehouse.mining.clusters.features import Features, some
from warehouse.mining.clusters.numbering import Numbering
from warehouse.mining.clusters.options import Medoids, Partitioning
from warehouse.mining.clusters.report import Report
from warehouse.mining.clusters.silhouette import SAMPLE, silhouette
from warehouse.mining.method import Job, Macro, Result
from warehouse.mining.scaling.vectors import Floats, Integers, row_type


@dataclass(frozen=True)
class Centers:
    values: Floats  # in the data's own units, a row per feature
    sizes: Floats | Integers
    iterations: int
    converged: bool


class Partition:
    """The points to split: all usable rows, or a sample of `limit` of them."""

    def __init__(self, job: Job, options: Partitioning, limit: int | None = None) -> None:
        self.job, self.options = job, options
        metric, p = (options.metric, options.p) if isinstance(options, Medoids) else ("euclidean", None)
        self.features = Features(job, options.columns)
        self.features.check_domain(metric)
        values = self.features.read(limit=limit, seed=options.seed)
        self.sampled = limit is not None and self.features.total > limit
        self.count, self.distinct = values.rows.size, values.distinct
        self.usable = self.features.usable_count if self.sampled else self.count
        self.space = self.features.space(None if self.sampled else values, options.scale, metric, p)
        self.numbering = Numbering(job, options.columns, boxes=False)
        self.values = values.matrix
        self.points = self.values
        if isinstance(options, Medoids):
            self.points = self.space.points(self.values)
        elif not self.space.is_plain:  # means need no values, so the points take their place
            self.features.each(self._scale_in_place, range(len(self.values)), self.count)

    def earlier_centers(self) -> Floats | None:
        """Last run's centres, as points."""
        known = self.job.same_options and self.numbering.numbers.size
        return self.space.points(self.numbering.outlines) if known else None

    def _empty(self) -> Result:
        return self._result(Centers(np.zeros((len(self.values), 0)), np.zeros(0), 0, True), False, [])

    def result(self, fit: Callable[[int], Centers], *, squared: bool = False) -> Result:
        """Fits the k that was asked for, or each that `auto` tries. The cost may be of `squared` distances."""
        k = self.options.k
        if not self.count:
            return self._empty()
        if self.distinct < (2 if k == "auto" else k):
            where = f"a sample of {counted(self.count, 'row')}" if self.sampled else "the input"
            raise DataError(
                f"Cannot make {'several' if k == 'auto' else k} clusters: {where} has only "
                f"{counted(self.distinct, 'distinct point')}. Set k to {self.distinct} or less."
            )
        if k != "auto":
            return self._result(fit(k), squared, [])
        sample = self.points[:, some(self.count, SAMPLE, np.random.default_rng(self.options.seed))]
        distances = self.space.distances(sample, sample)
        tried = []
        for each in range(2, min(self.options.max_k, self.distinct) + 1):
            self.job.progress.update(f"trying k = {each}")
            centers = fit(each)
            labels, _ = finder(self.space, self.space.points(centers.values), self.count)(sample)
            tried.append((silhouette(distances, labels) or 0.0, each, centers))
        score, chosen, centers = max(tried, key=lambda trial: trial[0])
        note = f"Chose k = {chosen}: of 2 to {tried[-1][1]}, it has the best silhouette ({score:.2f})."
        return self._result(centers, squared, [note])

    def _result(self, centers: Centers, squared: bool, notes: list[str]) -> Result:
        numbers = self.numbering.assign(centers.values, centers.sizes, self.space.spread)
        order = numbers.argsort()  # a row that is equally near to two centres joins the lower number
        numbers, values = numbers[order], centers.values[:, order]
        report = Report(self.features, self.usable, ["cluster", "distance"], self.options.seed, self.space)
        udf = None
        if numbers.size:
            assign = assigner(self.space, values, numbers, self.usable)
            udf = self.job.db.function("_assign", assign, [row_type(len(values))], ASSIGNMENT)
        if not centers.converged:
            notes.append(f"Not converged after {counted(centers.iterations, 'iteration')}.")
        return report.result(
            self.features.render("assigned", udf=udf, found=self.features.spare, added=report.added),
            centers=dict(zip(numbers.tolist(), values.T, strict=True)),
            figures={"iterations": centers.iterations, "converged": centers.converged},
            squared=squared,
            macros={"assign": Macro(self.features.columns, self._macro(numbers, values))},
            state=self.numbering.state(),
            notes=notes,
        )

    def _macro(self, numbers: Integers, values: Floats) -> Sql:
        if self.job.target is None or not numbers.size:
            return Sql("null::integer")
        return self.features.render(
            "assign_macro",
            numbers=numbers.tolist(),
            centers=values.T.tolist(),
            spreads=np.where(self.space.spread == 0, np.inf, self.space.spread).tolist(),
            metric=self.space.metric,
            power=self.space.power,
        )

    def _scale_in_place(self, place: int) -> None:
        self.points[place] -= self.space.center[place]
        self.points[place] /= self.space.spread[place] or np.inf
