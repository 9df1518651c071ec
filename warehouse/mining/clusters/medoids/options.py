"""The options that PAM, CLARA and CLARANS share."""

from typing import Literal, Self

from pydantic import Field, model_validator

from warehouse.mining.clusters.common.options import Partitioning, Power, check_metric


class Medoids(Partitioning):
    main_options = ("columns", "k", "metric", "scale")

    metric: Literal["euclidean", "manhattan", "chebyshev", "minkowski", "jaccard", "haversine"] = Field(
        "euclidean",
        description="The distance. `jaccard` takes columns of 0 and 1, and `haversine` latitude and "
        "longitude; neither is scaled.",
    )
    p: Power = None

    @model_validator(mode="after")
    def _check_metric(self) -> Self:
        check_metric(self, self.metric, self.p, self.scale)
        return self
