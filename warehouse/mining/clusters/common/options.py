"""The options that several families of clustering methods share."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from warehouse.errors import OptionError
from warehouse.mining.method import Columns, Options, Seed

MAX_CLUSTERS = 2000
MAX_AUTO_K = 100
EARTH_RADIUS_KM = 6371.0088

ScaleName = Literal["auto", "zscore", "minmax", "log", "rank", "none"]
SCALE_DESCRIPTION = (
    "How numbers are scaled before distances are taken. `log` and `rank` take z-scores of those; "
    "`auto` is `log` for skewed columns."
)


class Clustering(Options):
    columns: Columns = Field(min_length=1, description="The columns to cluster by: numbers, or text with few values.")
    seed: Seed = 0


class Partitioning(Clustering):
    k: Annotated[int, Field(ge=1, le=MAX_CLUSTERS)] | Literal["auto"] = Field(
        "auto", description="The number of clusters, or `auto` to choose it by the silhouette."
    )
    max_k: int | None = Field(
        None,
        ge=2,
        le=MAX_AUTO_K,
        description="The most clusters that `auto` tries. Default: 20, and more for as long as more fit better.",
    )
    scale: ScaleName | None = Field(
        None, description=f"{SCALE_DESCRIPTION} Default: zscore with a given k, or else auto."
    )

    def in_effect(self) -> dict[str, object]:
        return {"scale": self.scale or "auto"} if self.k == "auto" else {"scale": self.scale or "zscore", "max_k": None}


class WithMetric(Clustering):
    scale: ScaleName | None
    metric: str
    p: float | None = Field(None, ge=1, le=10, description="The power of the Minkowski distance, which needs it.")

    @model_validator(mode="after")
    def _check_metric(self) -> Self:
        if (self.metric == "minkowski") != (self.p is not None):
            raise OptionError("p", "the minkowski metric needs it, and no other metric takes it.")
        if self.metric == "haversine" and len(self.columns) != 2:
            raise OptionError("columns", "haversine takes two: latitude and longitude, in degrees.")
        if self.metric in ("haversine", "jaccard") and self.scale not in (None, "auto", "none"):
            raise OptionError("scale", f"{self.metric} distances are taken on unscaled values. Leave it out.")
        return self
