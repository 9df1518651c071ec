"""PAM, partitioning around medoids (Kaufman and Rousseeuw, 1990)."""

from pydantic import Field

from warehouse.errors import DataError
from warehouse.mining.clusters.medoids.options import Medoids
from warehouse.mining.method import Job, Result

MAX_ROWS = 50_000


class Pam(Medoids):
    restarts: int = Field(5, ge=1, le=200, description="How many starts to try, each on a sample of rows.")


def pam(job: Job, options: Pam) -> Result:
    """Split rows into k clusters around medoids: rows that no single swap can improve on.

    Gives the input plus cluster and distance. Side results: centers, profile, quality.
    """
    from warehouse.mining.clusters.medoids.swaps import MedoidPartitioner

    partitioner = MedoidPartitioner(job, options)
    if partitioner.point_count > MAX_ROWS:
        raise DataError(
            f"pam compares every row with every other, and takes at most {MAX_ROWS:,} rows "
            f"(got {partitioner.point_count:,}). Use clara, which is quickest, or clarans, which searches further."
        )
    return partitioner.cluster(lambda k, random: partitioner.best_of_samples(k, random, options.restarts).converge())
