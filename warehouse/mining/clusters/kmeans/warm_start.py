"""What a declared k-means model takes from its previous run."""

import numpy as np

from warehouse.engine.arrays import Floats
from warehouse.engine.render import compose
from warehouse.mining.clusters.common.partition import Centers, InMemoryPartitioner
from warehouse.mining.clusters.kmeans.lloyd import Lloyd, cluster_sums


def previous_centers(partitioner: InMemoryPartitioner) -> Floats | None:
    """The previous run's centres as points, (features, clusters), if it had the same options."""
    if partitioner.job.same_options and partitioner.numbering.numbers.size:
        return partitioner.space.to_points(partitioner.numbering.outlines)
    return None


def unchanged_fit(partitioner: InMemoryPartitioner, lloyd: Lloyd) -> Centers | None:
    """The previous fit, if its centres still give each cluster the same size and mean.

    Lloyd's algorithm stops at a tolerance, so running it again on the same rows would move a few to other clusters.
    """
    job, centers = partitioner.job, previous_centers(partitioner)
    if centers is None or not {"profile", "quality"} <= job.previous.keys():
        return None
    pattern = """select any_value(size), list(mean order by list_position([{}], column_name))
        from {} group by cluster order by cluster"""
    profile = job.db.rows(compose(pattern, partitioner.options.columns, job.previous["profile"]))
    stored_sizes = [size for size, _ in profile]
    if sum(stored_sizes) != lloyd.count:
        return None
    sums, sizes, _ = cluster_sums(lloyd.points, lloyd.unit_weights, centers, lloyd.threads)
    if sizes.tolist() != stored_sizes:
        return None
    stored_means = partitioner.space.to_points(np.array([means for _, means in profile]).T)
    if not np.allclose(sums / sizes, stored_means, rtol=1e-12, atol=1e-9 * lloyd.variance**0.5):
        return None
    iterations, converged = job.db.rows(compose("select iterations, converged from {}", job.previous["quality"]))[0]
    return Centers(partitioner.numbering.outlines, sizes, iterations, converged)
