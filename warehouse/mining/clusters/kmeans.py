"""k-means clustering."""

from pydantic import Field

from warehouse.mining.clusters.options import Partitioning
from warehouse.mining.method import Job, Result


class Kmeans(Partitioning):
    restarts: int = Field(10, ge=1, le=200, description="How many k-means++ starts to try.")
    max_iterations: int = Field(300, ge=1, description="The most times that the centres are moved.")
    tolerance: float = Field(
        1e-4,
        ge=0,
        description="Stop when the centres' squared moves add up to this share of a column's mean variance.",
    )


def kmeans(job: Job, options: Kmeans) -> Result:
    """Split rows into k clusters around their means.

    Gives the input plus cluster and distance. Side results: centers, profile, quality.
    """
    import numpy as np

    from warehouse.mining.clusters.lloyd import Lloyd
    from warehouse.mining.clusters.partition import Centers, InMemory

    partition = InMemory(job, options)
    lloyd = Lloyd(partition.points, options.max_iterations, options.tolerance, partition.features.threads)
    earlier = partition.earlier_centers()

    def fit(k: int) -> Centers:
        means = lloyd.fit(k, options.restarts, np.random.default_rng(options.seed), earlier)
        return Centers(partition.space.values(means.centers), means.sizes, means.iterations, means.converged)

    return partition.result(fit, squared=True)
