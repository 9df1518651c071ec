"""Checks that must pass before a run publishes."""

import datetime as dt
from decimal import Decimal
from typing import Literal, Self

from pydantic import Field, model_validator

from warehouse.errors import OptionError
from warehouse.project.declaration import Declaration, Several

Value = bool | int | Decimal | dt.datetime | dt.date | str


class Range(Declaration):
    """The bounds of a column, both included."""

    min: Value | None = Field(None, description="The least value allowed.")
    max: Value | None = Field(None, description="The greatest value allowed.")


class Check(Declaration):
    """A check. It may make several assertions about one table."""

    from_: str | None = Field(None, alias="from", description="The table to check, such as `core.sales`.")
    where: str | None = Field(None, description="A SQL condition. Only the rows that meet it are checked.")
    not_null: Several[str] = Field([], description="Columns that are never NULL.")
    unique: Several[str] = Field([], description="Columns whose values, taken together, never repeat.")
    accepted_values: dict[str, list[Value]] = Field({}, description="For each column, the values it may hold.")
    range: dict[str, Range] = Field({}, description="For each column, its `min` and `max`.")
    freshness: dict[str, str] = Field(
        {}, description="For each time column, how old its latest value may be, such as `2 days`."
    )
    sql: str | None = Field(None, description="Instead of the above: a SELECT of the offending rows.")
    severity: Literal["error", "warn"] = Field("error", description="Whether a failure stops the run.")

    @model_validator(mode="after")
    def _asserts_something(self) -> Self:
        assertions = self.not_null or self.unique or self.accepted_values or self.range or self.freshness
        if self.sql and (assertions or self.from_ or self.where):
            raise OptionError("sql", "this stands alone. Make the rest another check.")
        if not self.sql and not assertions:
            raise OptionError((), "give not_null, unique, accepted_values, range, freshness or sql.")
        if assertions and not self.from_:
            raise OptionError("from", "this setting is required.")
        return self


class Reconciliation(Declaration):
    """A comparison of one measure between a mart and the core. It becomes `meta.reconcile_MART_NAME`."""

    from_: str = Field(alias="from", description="The mart's table, or a SELECT.")
    measure: str = Field(description="What to compare there, such as `sum(rung_up)`.")
    core: str = Field(description="The core's table, or a SELECT.")
    core_measure: str | None = Field(None, description="What to compare there. Default: the same as `measure`.")
    by: dict[str, str] | Several[str] = Field(
        [], description="Columns to compare by: a list, or for each of the mart's, its name in the core."
    )
    tolerance: Decimal = Field(Decimal(0), ge=0, description="The difference allowed in each group.")
    severity: Literal["error", "warn"] = Field("error", description="Whether a difference holds the core back.")
