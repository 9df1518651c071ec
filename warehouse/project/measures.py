"""A fact's measures: how each number adds up."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from warehouse.errors import OptionError
from warehouse.project.declaration import Declaration

Aggregate = Literal["sum", "count", "count_distinct", "avg", "min", "max", "first", "last", "ratio"]


class Measure(Declaration):
    """One measure of a fact. An aggregate alone stands for `{aggregate: …}`."""

    aggregate: Aggregate = Field(description="How it adds up.")
    column: str | None = Field(None, description="The column it measures. Default: the one of its own name.")
    per: str | None = Field(None, description="For a ratio, the column whose sum divides that of `column`.")

    @model_validator(mode="before")
    @classmethod
    def _from_aggregate_alone(cls, settings: Any) -> Any:
        return {"aggregate": settings} if isinstance(settings, str) else settings

    @model_validator(mode="after")
    def _ratio_has_divisor(self) -> Self:
        if (self.aggregate == "ratio") != (self.per is not None):
            raise OptionError("per", "a ratio needs it, and nothing else takes it.")
        return self
