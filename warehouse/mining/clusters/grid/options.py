"""The options that STING and WaveCluster share."""

from typing import Self

from pydantic import Field, model_validator

from warehouse.errors import OptionError
from warehouse.mining.clusters.common.options import Clustering

MAX_GRID_COLUMNS = 6


class FullGrid(Clustering):
    density: float | None = Field(
        None,
        gt=0,
        allow_inf_nan=False,
        description="The rows that make a cell dense. Default: what an even spread would give, or half "
        "the mean of the occupied cells, whichever is more.",
    )

    @model_validator(mode="after")
    def _check_width(self) -> Self:
        if len(self.columns) > MAX_GRID_COLUMNS:
            raise OptionError(
                "columns",
                f"a full grid takes at most {MAX_GRID_COLUMNS} (got {len(self.columns)}). Use clique for more.",
            )
        return self
