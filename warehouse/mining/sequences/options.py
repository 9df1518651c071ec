"""The options of `sequences`."""

from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from warehouse.errors import OptionError
from warehouse.mining.method import Column, Columns, OptionalColumn
from warehouse.mining.patterns.limit import MAX_PATTERNS, MaxPatterns
from warehouse.mining.patterns.thresholds import Support
from warehouse.mining.sequences.gaps import Gap


def _valid_distance(text: str) -> str:
    Gap.parse(text)
    return text


Distance = Annotated[str, AfterValidator(_valid_distance)]


class Sequences(Support):
    main_options = ("sequence", "order", "item", "min_support", "max_gap", "max_size")

    sequence: Columns = Field(
        ["sequence"], min_length=1, description="The columns that identify a sequence, such as a customer."
    )
    order: Column = Field(
        "position", description="The column that orders a sequence. Rows with the same value are one event."
    )
    item: Column = Field("item", description="The column of items, or of lists of items.")
    label: OptionalColumn = Field(None, description="A column of names to show in place of the items.")
    min_gap: Distance | None = Field(
        None, description='The minimum distance from one step to the next: 3, "7 days" or "2 steps".'
    )
    max_gap: Distance | None = Field(
        None, description='The maximum distance from one step to the next. "1 step" is the very next event.'
    )
    window: Distance | None = Field(None, description="The maximum distance from the first step to the last.")
    min_size: int = Field(1, ge=1, description="The fewest items in a pattern.")
    max_size: int | None = Field(None, ge=1, description="The most items in a pattern.")
    kind: Literal["frequent", "closed"] = Field(
        "frequent", description="Closed leaves out a pattern if a longer one has the same count."
    )
    min_confidence: Decimal = Field(Decimal(0), ge=0, le=1, description="For the rules: the minimum confidence.")
    min_lift: Decimal = Field(Decimal(0), ge=0, le=10**9, description="For the rules: the minimum lift.")
    algorithm: Literal["auto", "prefixspan", "spade", "gsp"] = Field(
        "auto", description="All give the same rows. auto picks spade, in SQL, for a small search; else prefixspan."
    )
    max_patterns: MaxPatterns = MAX_PATTERNS

    @property
    def gaps(self) -> dict[str, Gap | None]:
        texts = {"min_gap": self.min_gap, "max_gap": self.max_gap, "window": self.window}
        return {option: Gap.parse(text) if text else None for option, text in texts.items()}

    @model_validator(mode="after")
    def _minimums_within_maximums(self) -> Self:
        if self.max_size and self.min_size > self.max_size:
            raise OptionError("min_size", "it is greater than max_size.")
        min_gap = self.gaps["min_gap"]
        for option, gap in self.gaps.items():
            if min_gap and gap and min_gap.scale == gap.scale and min_gap.amount > gap.amount:
                raise OptionError("min_gap", f"it is greater than {option}, so no step could follow another.")
        return self
