"""The options that PAM, CLARA and CLARANS share."""

from typing import Literal

from pydantic import Field

from warehouse.mining.clusters.common.options import Partitioning, WithMetric


class Medoids(Partitioning, WithMetric):
    main_options = ("columns", "k", "metric", "scale")

    metric: Literal["euclidean", "manhattan", "chebyshev", "minkowski", "jaccard", "haversine"] = Field(
        "euclidean",
        description="The distance. `jaccard` takes columns of 0 and 1, and `haversine` latitude and "
        "longitude; neither is scaled.",
    )
