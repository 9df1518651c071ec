"""A fact's measures: how each number adds up."""

from typing import Literal, Self

from pydantic import Field, model_validator

from warehouse.errors import OptionError
from warehouse.project.declaration import Described

Function = Literal["sum", "count", "count_distinct", "avg", "min", "max", "first", "last", "ratio"]
SEMI_ADDITIVE = ("first", "last")


class Measure(Described):
    """One measure of a fact. An aggregate alone stands for `{aggregate: …}`."""

    shorthand = "aggregate"

    aggregate: Function = Field(description="How it adds up. `first` and `last` add up across all but time.")
    column: str | None = Field(None, description="The column it measures. Default: the one of its own name.")
    per: str | None = Field(None, description="For a ratio, the column whose sum divides that of `column`.")
    snapshot: bool = Field(
        False,
        description="For `first` and `last`: each time lists everything, so what it lacks is gone. "
        "Default: each thing counts with its own first or last value in the period.",
    )

    @model_validator(mode="after")
    def _settings_fit(self) -> Self:
        if (self.aggregate == "ratio") != (self.per is not None):
            raise OptionError("per", "a ratio needs it, and nothing else takes it.")
        if self.snapshot and self.aggregate not in SEMI_ADDITIVE:
            raise OptionError("snapshot", "only `first` and `last` take it.")
        return self
