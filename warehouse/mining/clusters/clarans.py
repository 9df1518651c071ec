"""CLARANS: medoids by randomized search."""

from pydantic import Field

from warehouse.mining.clusters.options import Medoids
from warehouse.mining.method import Job, Result

SEARCHED_ROWS = 50_000  # among more, the restarts run on a sample, and only the best goes on to all the rows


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

    from warehouse.mining.clusters.features import some
    from warehouse.mining.clusters.partition import Centers, InMemory
    from warehouse.mining.clusters.swaps import Search, Searches

    partition = InMemory(job, options)
    tried = min(partition.count, 10 * options.max_neighbors)  # roughly, by one search
    searches = Searches(partition, pairs=options.restarts * tried * partition.count)

    def fit(k: int) -> Centers:
        random = np.random.default_rng(options.seed)
        drawn = some(partition.count, SEARCHED_ROWS, random)
        rows = searches.rows[drawn]

        def improved(search: Search) -> Search:
            return search.improved(random.permutation(len(search.rows)), options.max_neighbors)

        ends = (improved(Search(searches, rows, ()).filled(k, random)) for _ in range(options.restarts))
        best = min(ends, key=lambda search: search.cost)
        if len(drawn) < partition.count:
            best = improved(searches.start(k, random, drawn[best.medoids]))
        return best.centers(partition)

    return partition.result(fit)
