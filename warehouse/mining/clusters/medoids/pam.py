"""PAM, partitioning around medoids (Kaufman and Rousseeuw, 1990)."""

from functools import partial

from pydantic import Field

from warehouse.mining.clusters.medoids.options import Medoids
from warehouse.mining.method import Job, Result


class Pam(Medoids):
    restarts: int = Field(5, ge=1, le=200, description="How many starts to try, each on a sample of rows.")


def pam(job: Job, options: Pam) -> Result:
    """Split rows into k clusters around medoids: rows that no single swap can improve on.

    Gives the input plus cluster and distance. Side results: centers, profile, quality.
    """
    from warehouse.mining.clusters.medoids.partitioner import MedoidPartitioner

    partitioner = MedoidPartitioner(job, options)
    return partitioner.cluster(partial(partitioner.searches.pam, restarts=options.restarts))
