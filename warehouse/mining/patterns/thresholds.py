"""Thresholds are inclusive, and are compared exactly against the decimal that the user typed."""

import math
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Self

from pydantic import Field, model_validator

from warehouse.engine.render import Sql, compose
from warehouse.errors import OptionError
from warehouse.mining.method import Options

Share = Annotated[Decimal, Field(gt=0, le=1)]
DEFAULT_SUPPORT = Decimal("0.01")


class Support(Options):
    """How often a pattern must occur."""

    repeats_input = False

    min_support: Share | None = Field(
        None,
        description="The minimum share of baskets, sequences or graphs with a pattern. 0.01 if no threshold is given.",
    )
    min_count: int | None = Field(None, ge=1, description="The same threshold, as a number.")

    @model_validator(mode="after")
    def _one_threshold(self) -> Self:
        if self.min_support is not None and self.min_count is not None and not getattr(self, "by", None):
            raise OptionError("min_count", "give either min_support or min_count, not both.")
        return self

    @property
    def has_threshold(self) -> bool:
        return self.min_support is not None or self.min_count is not None

    def min_count_among(self, total: int) -> int:
        """The smallest count that is frequent among `total` baskets or sequences."""
        return self.min_count or count_for(self.min_support or DEFAULT_SUPPORT, total)


def count_for(share: Decimal, total: int) -> int:
    """The smallest positive count that is at least `share` of `total`.

    >>> count_for(Decimal("0.28"), 25)
    7
    """
    return max(1, math.ceil(Fraction(share) * total))


def at_least(numerator: str, denominator: str, ratio: Decimal) -> Sql:
    """The SQL condition `numerator / denominator >= ratio`, in integers. Each side is a product of count columns."""
    top, bottom = ratio.as_integer_ratio()
    fits_bigint = "*" not in numerator + denominator and max(top, bottom) < 10**6
    sql_type = Sql("bigint" if fits_bigint else "decimal(38, 0)")
    return compose(
        "cast({} as {}) * {} >= cast({} as {}) * {}", bottom, sql_type, Sql(numerator), top, sql_type, Sql(denominator)
    )
