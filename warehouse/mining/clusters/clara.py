"""CLARA: medoids from samples."""

from pydantic import Field

from warehouse.errors import OptionError
from warehouse.mining.clusters.options import Medoids
from warehouse.mining.method import Job, Result

JUDGED_ROWS = 250_000  # the most rows that are held in memory, to draw samples from and to judge them on


class Clara(Medoids):
    restarts: int = Field(5, ge=1, le=1000, description="How many samples to run PAM on. The best result is kept.")
    sample_size: int | None = Field(
        None, ge=2, le=50_000, description="The rows in a sample. Default: 1,000, or 4 × k if that is more."
    )


def clara(job: Job, options: Clara) -> Result:
    """Split any number of rows into k clusters around medoids, which PAM finds in samples.

    Gives the input plus cluster and distance. Side results: centers, profile, quality.
    """
    import numpy as np

    from warehouse.mining.clusters.partition import Centers, InMemory
    from warehouse.mining.clusters.swaps import Searches

    most = options.max_k if options.k == "auto" else options.k
    if options.sample_size and options.sample_size <= most:
        raise OptionError("sample_size", f"it must exceed the {most} clusters (got {options.sample_size}).")
    partition = InMemory(job, options, limit=JUDGED_ROWS)

    def size(k: int) -> int:
        return min(options.sample_size or max(1000, 4 * k), partition.count)

    searches = Searches(partition, pairs=options.restarts * size(most) ** 2)

    def fit(k: int) -> Centers:
        random = np.random.default_rng(options.seed)
        return searches.best_of_samples(k, options.restarts, size(k), random).centers(partition)

    return partition.result(fit)
