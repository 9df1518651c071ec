"""Aggregates: a fact added up to a coarser grain, in a mart."""

from pydantic import Field

from warehouse.project.declaration import Described, Several


class Aggregate(Described):
    """A fact at a coarser grain: `MART.NAME`. `cube` reads it whenever it gives the fact's answer."""

    from_: str = Field(alias="from", description="The fact, as `sales` or `core.sales`.")
    by: Several[str] = Field(description="Its grain: levels, columns, or roles to keep with all their attributes.")
    measures: Several[str] = Field([], description="The measures to keep, as `cube` takes them. Default: the fact's.")

    @property
    def fact(self) -> str:
        return self.from_.removeprefix("core.")
