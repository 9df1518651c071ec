"""The options that clustering methods share."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from warehouse.errors import OptionError
from warehouse.mining.method import Columns, Options, Seed

Scale = Annotated[
    Literal["zscore", "minmax", "none"],
    Field(description="How columns are scaled before distances are taken."),
]
Power = Annotated[float | None, Field(ge=1, le=10, description="The power of the Minkowski distance, which needs it.")]
MOST_CLUSTERS = 2000
MOST_GRID_COLUMNS = 6


class Clustering(Options):
    columns: Columns = Field(min_length=1, description="The numeric columns to cluster by.")
    seed: Seed = 0


class Partitioning(Clustering):
    k: Annotated[int, Field(ge=1, le=MOST_CLUSTERS)] | Literal["auto"] = Field(
        "auto", description="The number of clusters, or `auto` for the one with the best silhouette."
    )
    max_k: int = Field(10, ge=2, le=100, description="The most clusters that `auto` tries.")
    scale: Scale = "zscore"


class Gridded(Clustering):
    density: float | None = Field(
        None,
        gt=0,
        allow_inf_nan=False,
        description="The rows that make a cell dense. Default: what an even spread would give, or half "
        "the mean of the occupied cells, whichever is more.",
    )

    @model_validator(mode="after")
    def _check_width(self) -> Self:
        if len(self.columns) > MOST_GRID_COLUMNS:
            raise OptionError(
                "columns",
                f"a full grid takes at most {MOST_GRID_COLUMNS} (got {len(self.columns)}). Use clique for more.",
            )
        return self


class Medoids(Partitioning):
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


def check_metric(options: Clustering, metric: str, p: float | None, scale: str) -> None:
    if (metric == "minkowski") != (p is not None):
        raise OptionError("p", "the minkowski metric needs it, and no other metric takes it.")
    if metric == "haversine" and len(options.columns) != 2:
        raise OptionError("columns", "haversine takes two: latitude and longitude, in degrees.")
    if metric in ("haversine", "jaccard") and "scale" in options.model_fields_set and scale != "none":
        raise OptionError("scale", f"{metric} distances are taken on unscaled values. Leave it out.")
