"""The method `kmeans`. The algorithm is in `lloyd`."""

from pydantic import Field

from warehouse.mining.clusters.common.options import Partitioning
from warehouse.mining.method import Job, Result


class Kmeans(Partitioning):
    main_options = ("columns", "k", "max_k", "scale")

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

    from warehouse.mining.clusters.common.partition import Centers, InMemoryPartitioner
    from warehouse.mining.clusters.kmeans.lloyd import Lloyd
    from warehouse.mining.clusters.kmeans.warm_start import previous_centers, unchanged_fit

    partitioner = InMemoryPartitioner(job, options)
    lloyd = Lloyd(partitioner.points, options.max_iterations, options.tolerance, partitioner.features.threads)
    if stored := unchanged_fit(partitioner, lloyd):
        notes = ["No cluster has changed, so the stored centres are kept."]
        return partitioner.result(stored, notes, squared_cost=True)

    def fit(k: int) -> Centers:
        best = lloyd.fit(k, options.restarts, np.random.default_rng(options.seed), previous_centers(partitioner))
        return Centers(partitioner.space.to_values(best.centers), best.sizes, best.iterations, best.converged)

    return partitioner.result(*partitioner.choose_centers(fit), squared_cost=True)
