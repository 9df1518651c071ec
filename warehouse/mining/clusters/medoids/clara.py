"""CLARA, clustering large applications (Kaufman and Rousseeuw, 1990): PAM on samples."""

from functools import partial

from pydantic import Field

from warehouse.errors import OptionError
from warehouse.mining.clusters.medoids.options import Medoids
from warehouse.mining.method import Job, Result

MAX_ROWS_IN_MEMORY = 250_000  # samples are drawn from these, and their medoids are scored on these


class Clara(Medoids):
    restarts: int = Field(5, ge=1, le=1000, description="How many samples to run PAM on. The best result is kept.")
    sample_size: int | None = Field(
        None, ge=2, le=50_000, description="The rows in a sample. Default: 1,000, or 4 × k if that is more."
    )


def clara(job: Job, options: Clara) -> Result:
    """Split any number of rows into k clusters around medoids, which PAM finds in samples.

    Gives the input plus cluster and distance. Side results: centers, profile, quality.
    """
    from warehouse.mining.clusters.medoids.partitioner import MedoidPartitioner

    max_k = (options.max_k or 2) if options.k == "auto" else options.k
    if options.sample_size and options.sample_size <= max_k:
        raise OptionError("sample_size", f"it must exceed the {max_k} clusters (got {options.sample_size}).")
    partitioner = MedoidPartitioner(job, options, limit=MAX_ROWS_IN_MEMORY)
    return partitioner.cluster(partial(partitioner.searches.clara, samples=options.restarts, size=options.sample_size))
