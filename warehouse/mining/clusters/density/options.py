"""The options that DBSCAN and HDBSCAN share."""

from typing import Literal

from pydantic import Field

from warehouse.mining.clusters.common.options import WithMetric


class ByDensity(WithMetric):
    metric: Literal["euclidean", "manhattan", "chebyshev", "minkowski", "haversine"] = Field(
        "euclidean", description="The distance. `haversine` takes latitude and longitude."
    )
