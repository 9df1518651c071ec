"""The options that STING and WaveCluster share."""

from typing import Self

from pydantic import Field, model_validator

from warehouse.errors import OptionError
from warehouse.mining.clusters.common.options import Clustering

MAX_GRID_COLUMNS = 6


class FullGrid(Clustering):
    grid: int | None
    density: float | None = Field(
        None,
        gt=0,
        allow_inf_nan=False,
        description="The rows that make a cell dense. Default: what best shows the dense groups of a sample.",
    )

    min_size: int | None = Field(
        None,
        ge=1,
        description="A cluster of fewer rows is noise. Default: 1 with a given density, or else by the rows.",
    )

    def in_effect(self) -> dict[str, object]:
        return {"min_size": self.min_size or 1} if self.density else {}

    @model_validator(mode="after")
    def _check_width(self) -> Self:
        if len(self.columns) > MAX_GRID_COLUMNS:
            raise OptionError(
                "columns",
                f"a full grid takes at most {MAX_GRID_COLUMNS} (got {len(self.columns)}). Use clique for more.",
            )
        return self
