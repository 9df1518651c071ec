"""CLARANS: medoids by randomized search."""

from pydantic import Field

from warehouse.mining.clusters.options import Medoids
from warehouse.mining.method import Job, Result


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

    from warehouse.mining.clusters.partition import Centers, InMemory
    from warehouse.mining.clusters.swaps import Searches

    partition = InMemory(job, options)
    tried = min(partition.count, 10 * options.max_neighbors)  # roughly, by one search
    searches = Searches(partition, pairs=options.restarts * tried * partition.count)

    def fit(k: int) -> Centers:
        random = np.random.default_rng(options.seed)
        ends = (
            searches.start(k, random).improved(random.permutation(partition.count), options.max_neighbors)
            for _ in range(options.restarts)
        )
        return min(ends, key=lambda search: search.cost).centers(partition)

    return partition.result(fit)
