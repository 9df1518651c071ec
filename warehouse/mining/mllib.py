"""k-means on Spark. MLlib finds the centres; scaling, numbering and the report are those of `kmeans`."""

from dataclasses import replace

import numpy as np
from pyspark.ml.clustering import KMeans
from pyspark.ml.functions import array_to_vector
from pyspark.sql.functions import xxhash64

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.spark.cluster import plainly
from warehouse.engine.spark.session import SparkSession
from warehouse.mining.clusters.features import Features
from warehouse.mining.clusters.kmeans import Kmeans
from warehouse.mining.clusters.numbering import Numbering
from warehouse.mining.clusters.options import MOST_CLUSTERS
from warehouse.mining.clusters.partition import Centers, Partition
from warehouse.mining.clusters.report import Report
from warehouse.mining.clusters.silhouette import SAMPLE
from warehouse.mining.method import Job, Macro, Result
from warehouse.mining.scaling.vectors import Floats

RESTARTS = 3  # unless the option is given: each reads all the rows many times


def kmeans(job: Job, options: Kmeans) -> Result:
    partition = OnCluster(job, options)
    return partition.result(partition.fit, squared=True)


class OnCluster(Partition):
    """The points stay on the cluster. Only `k: auto` holds any here: the sample that it scores on."""

    def __init__(self, job: Job, options: Kmeans) -> None:
        assert isinstance(job.db, SparkSession)
        self.cluster, self.job, self.options = job.db, replace(job, db=job.db.local), options
        self.restarts = options.restarts if "restarts" in options.model_fields_set else RESTARTS
        self.features = Features(job, options.columns)
        self.numbering = Numbering(self.job, options.columns, boxes=False)
        self.count = self.usable = self.features.usable_count
        self.sampled = False
        self.values = np.zeros((len(options.columns), 0))
        self.space = self.features.space(None, options.scale if self.usable else "none")
        self.spreads = np.where(self.space.spread == 0, np.inf, self.space.spread).tolist()
        self.model = KMeans(maxIter=options.max_iterations)

        points = job.db.step("points", self._render("points", self.features.usable, centers=self.space.center.tolist()))
        few = compose("select distinct point from {} limit {}", points, MOST_CLUSTERS)
        self.distinct = job.db.value(compose("select count(*) from ({}) as few", few))
        with plainly():
            frame = self.cluster.frame(compose("select point from {}", points))
            self.vectors = frame.select(array_to_vector(frame.point).alias("features"))
            if options.k == "auto":
                drawn = frame.orderBy(xxhash64(frame.point), "point").limit(SAMPLE).collect()
                self.points, self.count = np.array([row.point for row in drawn]).T, len(drawn)
        if self.usable:  # MLlib bounds each centre's move, where the option bounds the sum of their squares
            variances = np.square(self.features.statistics.deviation[0] / self.spreads)
            self.least_shift = options.tolerance * float(variances.mean())

    def fit(self, k: int) -> Centers:
        if k == 1:  # which MLlib refuses
            return Centers(self.features.statistics.mean.T, np.array([self.usable]), 1, True)
        with plainly():
            self.model.setK(k).setTol((self.least_shift / k) ** 0.5)
            fits = [self.model.setSeed(self.options.seed + each).fit(self.vectors) for each in range(self.restarts)]
            best = min(fits, key=lambda fit: fit.summary.trainingCost)
            centers, iterations = np.array(best.clusterCenters()).T, best.summary.numIter
            sizes = np.array(best.summary.clusterSizes[: centers.shape[1]])
        return Centers(self.space.values(centers), sizes, iterations, iterations < self.model.getMaxIter())

    def _labelled(self, numbers: list[int], values: Floats, added: dict[str, Name]) -> Sql:
        rows = self._render(
            "assigned",
            self.features.table,
            numbers=numbers or [0],
            centers=values.T.tolist() or [[0.0] * len(values)],
            found=self.features.spare,
            added=added,
        )
        return self.cluster.bring_home(rows)

    def _result(self, centers: Centers, squared: bool, notes: list[str]) -> Result:
        """The labelled rows land in DuckDB, which then describes the clusters."""
        numbers = self.numbering.assign(centers.values, centers.sizes, self.space.spread)
        order = numbers.argsort()
        numbers, values = numbers[order], centers.values[:, order]
        report = Report(self.features, self.usable, ["cluster", "distance"], self.options.seed, self.space)
        rows = self.job.db.step("labelled", self._labelled(numbers.tolist(), values, report.added))
        report.db, report.features = self.job.db, Features(replace(self.job, source=rows), self.options.columns)
        return report.result(
            compose("select * from {}", rows),
            centers=dict(zip(numbers.tolist(), values.T, strict=True)),
            figures={"iterations": centers.iterations, "converged": centers.converged},
            squared=squared,
            macros={"assign": Macro(self.features.columns, self._macro(numbers, values))},
            state=self.numbering.state(),
            notes=notes if centers.converged else [*notes, "Not converged within max_iterations."],
        )

    def _render(self, template: str, table: Name, **values: object) -> Sql:
        columns = self.options.columns
        return render(f"mining/on_spark/{template}", table=table, columns=columns, spreads=self.spreads, **values)
