"""The options of `normalize`."""

import math
from typing import Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from warehouse.errors import OptionError
from warehouse.mining.method import Columns, Options


class Normalize(Options):
    main_options = ("columns", "scale", "range", "by")

    columns: Columns = Field(min_length=1, description="The numeric columns to scale.")
    scale: Literal["minmax", "zscore"] = Field(
        "minmax", description="`minmax` maps onto a range; `zscore` to mean 0 and deviation 1."
    )
    range: list[FiniteFloat] = Field(
        [0, 1], description="The low and the high end of the range that `minmax` maps onto."
    )
    by: Columns = Field([], description="Scale each group of these columns on its own.")
    refit: bool = Field(
        False, description="Fit anew at every run. Otherwise a declared model keeps its first parameters."
    )
    apply: Literal["python", "sql"] = Field(
        "python", description="What applies the parameters: a Python UDF, or plain SQL. The values are equal."
    )

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if len(self.range) != 2 or self.range[0] >= self.range[1]:
            raise OptionError("range", f"expected a low end and then a higher one (got {self.range}).")
        if math.isinf(self.range[1] - self.range[0]):
            raise OptionError("range", f"its ends are too far apart to compute with (got {self.range}).")
        if self.scale == "zscore" and self.range != [0, 1]:
            raise OptionError("range", "z-scores have no range. Leave it out, or set scale to minmax.")
        return self
