"""k-means on Spark. MLlib finds the centres; scaling, numbering and the report are those of `kmeans`."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from pyspark.ml.clustering import KMeans
from pyspark.ml.functions import array_to_vector
from pyspark.sql.functions import xxhash64

from warehouse.engine.arrays import Floats, Integers
from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.spark.cluster import translated_errors
from warehouse.engine.spark.session import SparkSession
from warehouse.mining.clusters.common.features import Features
from warehouse.mining.clusters.common.options import MAX_CLUSTERS
from warehouse.mining.clusters.common.partition import Centers, Partitioner
from warehouse.mining.clusters.kmeans.kmeans import Kmeans
from warehouse.mining.method import Job, Result

DEFAULT_RESTARTS = 3  # unless the option is given: each reads all the rows many times


def kmeans(job: Job, options: Kmeans) -> Result:
    partitioner = SparkPartitioner(job, options)
    return partitioner.result(*partitioner.choose_centers(partitioner.fit), squared_cost=True)


class SparkPartitioner(Partitioner):
    """The points stay in Spark. Only `k: auto` fetches any: the sample for the silhouette."""

    def __init__(self, job: Job, options: Kmeans) -> None:
        assert isinstance(job.db, SparkSession)
        self.spark, self.features = job.db, Features(job, options.columns, options.scale or "none")
        self.restarts = options.restarts if "restarts" in options.model_fields_set else DEFAULT_RESTARTS
        self.model = KMeans(maxIter=options.max_iterations)
        usable_count = self.features.usable_count
        space = self.features.fit_space(None, (usable_count and options.scale) or "none")
        self.scaling = {"spreads": space.divisors.tolist()}
        scaled = render(
            "mining/on_spark/points",
            table=self.features.usable_rows,
            columns=self.features.labels,
            centers=space.center.tolist(),
            **self.scaling,
        )
        points = job.db.step("points", scaled)
        distinct_points = compose("select distinct point from {} limit {}", points, MAX_CLUSTERS)
        distinct_count = job.db.value(compose("select count(*) from ({}) as distinct_points", distinct_points))
        super().__init__(replace(job, db=job.db.local), options, space, usable_count, distinct_count)
        with translated_errors():
            self.points = self.spark.frame(compose("select point from {}", points))
            self.vectors = self.points.select(array_to_vector(self.points.point).alias("features"))
        if usable_count:  # MLlib bounds each centre's move, where the option bounds the sum of their squares
            variances = np.square(self.features.statistics.deviation[0] / space.divisors)
            self.min_shift = options.tolerance * float(variances.mean())

    def sample(self, size: int) -> Floats:
        with translated_errors():
            drawn = self.points.orderBy(xxhash64(self.points.point), "point").limit(size).collect()
        return np.array([row.point for row in drawn]).T

    def fit(self, k: int) -> Centers:
        if k == 1:  # which MLlib refuses
            return Centers(self.features.statistics.mean.T, np.array([self.usable_count]), 1, True)
        with translated_errors():
            self.model.setK(k).setTol((self.min_shift / k) ** 0.5)
            fits = [self.model.setSeed(self.options.seed + each).fit(self.vectors) for each in range(self.restarts)]
            best = min(fits, key=lambda fit: fit.summary.trainingCost)
            centers, iterations = np.array(best.clusterCenters()).T, best.summary.numIter
            sizes = np.array(best.summary.clusterSizes[: centers.shape[1]])
        return Centers(self.space.to_values(centers), sizes, iterations, iterations < self.model.getMaxIter())

    def assign_rows(self, numbers: Integers, centers: Floats, added: Mapping[str, Name]) -> tuple[Features, Sql]:
        """Spark assigns the rows. They are copied to DuckDB, which computes the side results."""
        assigned = render(
            "mining/on_spark/assigned_rows",
            table=self.features.table,
            values=self.features.sql(),
            numbers=numbers.tolist() or [0],
            centers=centers.T.tolist() or [[0.0] * len(centers)],
            assignment=self.features.free_column("_assignment"),
            added=added,
            **self.scaling,
        )
        rows = self.job.db.step("assigned_rows", self.spark.download(assigned))
        return self.features.of(replace(self.job, source=rows)), compose("select * from {}", rows)
