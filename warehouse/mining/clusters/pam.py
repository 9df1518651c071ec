"""Partitioning around medoids."""

from pydantic import Field

from warehouse.errors import DataError
from warehouse.mining.clusters.options import Medoids
from warehouse.mining.method import Job, Result

MOST_ROWS = 50_000


class Pam(Medoids):
    restarts: int = Field(5, ge=1, le=200, description="How many starts to try, each on a sample of rows.")


def pam(job: Job, options: Pam) -> Result:
    """Split rows into k clusters around medoids: rows that no single swap can improve on.

    Gives the input plus cluster and distance. Side results: centers, profile, quality.
    """
    import numpy as np

    from warehouse.mining.clusters.partition import Centers, InMemory
    from warehouse.mining.clusters.swaps import Searches

    partition = InMemory(job, options)
    if partition.count > MOST_ROWS:
        raise DataError(
            f"pam compares every row with every other, and takes at most {MOST_ROWS:,} rows "
            f"(got {partition.count:,}). Use clara, which is quickest, or clarans, which searches further."
        )
    searches = Searches(partition, pairs=partition.count**2)

    def fit(k: int) -> Centers:
        random = np.random.default_rng(options.seed)
        start = searches.best_of_samples(k, options.restarts, max(1000, 4 * k), random)
        return start.settled().centers(partition)

    return partition.result(fit)
