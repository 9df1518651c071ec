"""CLARANS, clustering large applications based on randomized search (Ng and Han, 1994)."""

from pydantic import Field

from warehouse.mining.clusters.medoids.options import Medoids
from warehouse.mining.method import Job, Result

MAX_RESTART_ROWS = 50_000  # with more, the restarts run on a sample, and only the best continues on all the rows


class Clarans(Medoids):
    restarts: int = Field(2, ge=1, le=1000, description="How many searches to make. The best one is kept.")
    max_neighbors: int = Field(
        250, ge=1, description="A search ends when this many random rows in turn can replace no medoid."
    )


def clarans(job: Job, options: Clarans) -> Result:
    """Split rows into k clusters around medoids, trying random swaps on all the rows.

    Gives the input plus cluster and distance. Side results: centers, profile, quality.
    """
    import numpy as np

    from warehouse.mining.clusters.common.features import sample_indexes
    from warehouse.mining.clusters.medoids.partitioner import MedoidPartitioner
    from warehouse.mining.clusters.medoids.swaps import SwapSearch

    partitioner = MedoidPartitioner(job, options)

    def search(k: int, random: np.random.Generator) -> SwapSearch:
        def swap_at_random(start: SwapSearch) -> SwapSearch:
            return start.improve(random.permutation(len(start.rows)), options.max_neighbors)

        sample = sample_indexes(partitioner.point_count, MAX_RESTART_ROWS, random)
        in_sample = partitioner.searches.among(sample)
        restarts = (swap_at_random(in_sample.start(k, random)) for _ in range(options.restarts))
        best = min(restarts, key=lambda each: each.cost)
        if len(sample) < partitioner.point_count:
            best = swap_at_random(partitioner.searches.start(k, random, sample[best.medoids]))
        return best

    return partitioner.cluster(search)
