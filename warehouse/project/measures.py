"""A fact's measures: how each number adds up."""

from typing import Literal

from pydantic import Field

from warehouse.errors import OptionError
from warehouse.project.declaration import Described

Function = Literal["sum", "count", "count_distinct", "avg", "min", "max", "first", "last", "ratio"]
SEMI_ADDITIVE = ("first", "last")


class Measure(Described):
    """One measure of a fact. An aggregate alone stands for `{aggregate: …}`."""

    shorthand = "aggregate"

    aggregate: Function | None = Field(
        None, description="How it adds up. `first` and `last` add up across all but time."
    )
    sql: str | None = Field(
        None, description="What it measures in each row: an expression over the wide view, which gains it as a column."
    )
    formula: str | None = Field(
        None, description="Instead of an `aggregate`: an expression over measures, of other facts too, once added up."
    )
    column: str | None = Field(None, description="The column it measures. Default: the one of its own name.")
    per: str | None = Field(None, description="For a ratio, the column whose sum divides that of `column`.")
    snapshot: bool = Field(
        False,
        description="For `first` and `last`: each time lists everything, so what it lacks is gone. "
        "Default: each thing counts with its own first or last value in the period.",
    )

    def model_post_init(self, _: object) -> None:
        if self.formula and (others := self.model_fields_set - {"formula", "description"}):
            raise OptionError(min(others), "a formula is made of other measures, and takes nothing else.")
        if not (self.formula or self.aggregate):
            raise OptionError("aggregate", "say how it adds up, such as `sum`, or give a `formula`.")
        if self.sql and self.column:
            raise OptionError("column", "it measures either a column or `sql`.")
        if (self.aggregate == "ratio") != (self.per is not None):
            raise OptionError("per", "a ratio needs it, and nothing else takes it.")
        if self.snapshot and self.aggregate not in SEMI_ADDITIVE:
            raise OptionError("snapshot", "only `first` and `last` take it.")

    def columns(self, name: str) -> list[str]:
        """Those that it names of its fact's own table."""
        is_computed = self.sql or self.formula or (self.aggregate == "count" and not self.column)
        return [*([] if is_computed else [self.column or name]), *filter(None, [self.per])]
