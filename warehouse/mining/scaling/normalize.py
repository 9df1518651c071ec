"""Min-max and z-score normalization."""

from warehouse.mining.method import Job, Result
from warehouse.mining.scaling.options import Normalize


def normalize(job: Job, options: Normalize) -> Result:
    """Scale columns by min-max or z-score, overall or per group.

    Gives the input plus COLUMN_scaled. Side result: parameters.
    """
    from warehouse.mining.scaling.scaler import Scaler

    job.require_numbers("columns", *options.columns)
    return Scaler(job, options).result()
