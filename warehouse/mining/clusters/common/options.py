"""The options that several families of clustering methods share."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from warehouse.errors import OptionError
from warehouse.mining.method import Columns, Options, Seed

Scale = Annotated[
    Literal["zscore", "minmax", "none"],
    Field(description="How columns are scaled before distances are taken."),
]
MAX_CLUSTERS = 2000
EARTH_RADIUS_KM = 6371.0088


class Clustering(Options):
    columns: Columns = Field(min_length=1, description="The numeric columns to cluster by.")
    seed: Seed = 0


class Partitioning(Clustering):
    k: Annotated[int, Field(ge=1, le=MAX_CLUSTERS)] | Literal["auto"] = Field(
        "auto", description="The number of clusters, or `auto` for the one with the best silhouette."
    )
    max_k: int = Field(10, ge=2, le=100, description="The most clusters that `auto` tries.")
    scale: Scale = "zscore"


class WithMetric(Clustering):
    scale: Scale
    metric: str
    p: float | None = Field(None, ge=1, le=10, description="The power of the Minkowski distance, which needs it.")

    @model_validator(mode="after")
    def _check_metric(self) -> Self:
        if (self.metric == "minkowski") != (self.p is not None):
            raise OptionError("p", "the minkowski metric needs it, and no other metric takes it.")
        if self.metric == "haversine" and len(self.columns) != 2:
            raise OptionError("columns", "haversine takes two: latitude and longitude, in degrees.")
        if self.metric in ("haversine", "jaccard") and "scale" in self.model_fields_set and self.scale != "none":
            raise OptionError("scale", f"{self.metric} distances are taken on unscaled values. Leave it out.")
        return self
