"""The options that several families of clustering methods share."""

from typing import Annotated, Literal

from pydantic import Field

from warehouse.errors import OptionError
from warehouse.mining.method import Columns, Options, Seed

Scale = Annotated[
    Literal["zscore", "minmax", "none"],
    Field(description="How columns are scaled before distances are taken."),
]
Power = Annotated[float | None, Field(ge=1, le=10, description="The power of the Minkowski distance, which needs it.")]
MAX_CLUSTERS = 2000


class Clustering(Options):
    columns: Columns = Field(min_length=1, description="The numeric columns to cluster by.")
    seed: Seed = 0


class Partitioning(Clustering):
    k: Annotated[int, Field(ge=1, le=MAX_CLUSTERS)] | Literal["auto"] = Field(
        "auto", description="The number of clusters, or `auto` for the one with the best silhouette."
    )
    max_k: int = Field(10, ge=2, le=100, description="The most clusters that `auto` tries.")
    scale: Scale = "zscore"


def check_metric(options: Clustering, metric: str, p: float | None, scale: str) -> None:
    if (metric == "minkowski") != (p is not None):
        raise OptionError("p", "the minkowski metric needs it, and no other metric takes it.")
    if metric == "haversine" and len(options.columns) != 2:
        raise OptionError("columns", "haversine takes two: latitude and longitude, in degrees.")
    if metric in ("haversine", "jaccard") and "scale" in options.model_fields_set and scale != "none":
        raise OptionError("scale", f"{metric} distances are taken on unscaled values. Leave it out.")
