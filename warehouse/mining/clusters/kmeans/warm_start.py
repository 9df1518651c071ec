"""What a declared k-means model takes from its previous run."""

import numpy as np

from warehouse.engine.arrays import Floats
from warehouse.engine.render import compose
from warehouse.mining.clusters.common.partition import Centers, InMemoryPartitioner
from warehouse.mining.clusters.kmeans.lloyd import Lloyd, cluster_sums


def previous_centers(partitioner: InMemoryPartitioner) -> Floats | None:
    """The previous run's centres as points, (features, clusters), if it had the same options.

    They hold 0 for a category that is new.
    """
    outlines, is_indicator = partitioner.numbering.outlines, partitioner.features.is_indicator[:, None]
    outlines = np.where(is_indicator, np.nan_to_num(outlines), outlines)
    if partitioner.job.same_options and outlines.size and not np.isnan(outlines).any():
        return partitioner.space.to_points(outlines)
    return None


def unchanged_fit(partitioner: InMemoryPartitioner, lloyd: Lloyd) -> Centers | None:
    """The previous fit, if its centres still give each cluster the same size, at the same cost.

    Lloyd's algorithm stops at a tolerance, so running it again on the same rows would move a few to other clusters.
    """
    job, centers = partitioner.job, previous_centers(partitioner)
    if centers is None or not {"profile", "quality"} <= job.previous.keys():
        return None
    pattern = "select list(size order by cluster) from (select distinct cluster, size from {})"
    stored_sizes = job.db.value(compose(pattern, job.previous["profile"])) or []
    if sum(stored_sizes) != lloyd.count:
        return None
    [(cost, iterations, converged)] = job.db.rows(
        compose("select cost, iterations, converged from {}", job.previous["quality"])
    )
    _, sizes, inertia = cluster_sums(lloyd.points, lloyd.unit_weights, centers, lloyd.threads)
    if sizes.tolist() != stored_sizes or not np.isclose(inertia, cost, rtol=1e-10, atol=0):
        return None
    return Centers(np.nan_to_num(partitioner.numbering.outlines), sizes, iterations, converged)
