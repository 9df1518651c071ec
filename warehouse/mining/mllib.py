"""k-means on Spark. MLlib finds the centres; scaling, numbering and the report are those of `kmeans`."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from pyspark.ml.clustering import KMeans
from pyspark.ml.functions import array_to_vector
from pyspark.sql.functions import xxhash64

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.spark.cluster import translated_errors
from warehouse.engine.spark.session import SparkSession
from warehouse.mining.clusters.features import Features
from warehouse.mining.clusters.kmeans import Kmeans
from warehouse.mining.clusters.options import MOST_CLUSTERS
from warehouse.mining.clusters.partition import Centers, Partition
from warehouse.mining.method import Job, Result
from warehouse.mining.scaling.vectors import Floats, Integers

RESTARTS = 3  # unless the option is given: each reads all the rows many times


def kmeans(job: Job, options: Kmeans) -> Result:
    partition = OnCluster(job, options)
    return partition.result(partition.fit, squared=True)


class OnCluster(Partition):
    """The points stay on the cluster. Only `k: auto` holds any here: the sample that it scores on."""

    def __init__(self, job: Job, options: Kmeans) -> None:
        assert isinstance(job.db, SparkSession)
        self.cluster, self.features = job.db, Features(job, options.columns)
        self.restarts = options.restarts if "restarts" in options.model_fields_set else RESTARTS
        self.model = KMeans(maxIter=options.max_iterations)
        usable = self.features.usable_count
        space = self.features.space(None, options.scale if usable else "none")
        self.scaling = {"columns": options.columns, "spreads": space.divisors.tolist()}
        scaled = render(
            "mining/on_spark/points", table=self.features.usable, centers=space.center.tolist(), **self.scaling
        )
        points = job.db.step("points", scaled)
        few = compose("select distinct point from {} limit {}", points, MOST_CLUSTERS)
        distinct = job.db.value(compose("select count(*) from ({}) as few", few))
        super().__init__(replace(job, db=job.db.local), options, space, usable, distinct)
        with translated_errors():
            self.points = self.cluster.frame(compose("select point from {}", points))
            self.vectors = self.points.select(array_to_vector(self.points.point).alias("features"))
        if usable:  # MLlib bounds each centre's move, where the option bounds the sum of their squares
            variances = np.square(self.features.statistics.deviation[0] / space.divisors)
            self.least_shift = options.tolerance * float(variances.mean())

    def sample(self, size: int) -> Floats:
        with translated_errors():
            drawn = self.points.orderBy(xxhash64(self.points.point), "point").limit(size).collect()
        return np.array([row.point for row in drawn]).T

    def fit(self, k: int) -> Centers:
        if k == 1:  # which MLlib refuses
            return Centers(self.features.statistics.mean.T, np.array([self.usable]), 1, True)
        with translated_errors():
            self.model.setK(k).setTol((self.least_shift / k) ** 0.5)
            fits = [self.model.setSeed(self.options.seed + each).fit(self.vectors) for each in range(self.restarts)]
            best = min(fits, key=lambda fit: fit.summary.trainingCost)
            centers, iterations = np.array(best.clusterCenters()).T, best.summary.numIter
            sizes = np.array(best.summary.clusterSizes[: centers.shape[1]])
        return Centers(self.space.values(centers), sizes, iterations, iterations < self.model.getMaxIter())

    def labelled(self, numbers: Integers, centers: Floats, added: Mapping[str, Name]) -> tuple[Features, Sql]:
        """The labelled rows land in DuckDB, which then describes the clusters."""
        assigned = render(
            "mining/on_spark/assigned",
            table=self.features.table,
            numbers=numbers.tolist() or [0],
            centers=centers.T.tolist() or [[0.0] * len(centers)],
            found=self.features.spare,
            added=added,
            **self.scaling,
        )
        rows = self.job.db.step("labelled", self.cluster.download(assigned))
        return Features(replace(self.job, source=rows), self.options.columns), compose("select * from {}", rows)
