"""The business's own calendar: its fiscal year, and its public holidays."""

from typing import Literal

from pydantic import Field

from warehouse.errors import OptionError
from warehouse.project.declaration import Declaration, Several

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
FISCAL_LEVELS = ("fiscal_year", "fiscal_quarter", "fiscal_period", "fiscal_week")


class Calendar(Declaration):
    """What `core.dim_date` has beside the usual calendar."""

    fiscal_year_start: int = Field(1, ge=1, le=12, description="The month in which the fiscal year begins.")
    pattern: Literal["months", "4-4-5", "4-5-4", "5-4-4"] = Field(
        "months", description="The periods of a quarter: calendar months, or so many weeks each."
    )
    week_start: Weekday = Field("monday", description="The day on which a fiscal week begins.")
    year_end: Literal["nearest", "last"] = Field(
        "nearest",
        description="With a pattern of weeks: the year ends with the week that ends nearest the end of its last "
        "month, or with the last that ends within it.",
    )
    year_named_by: Literal["start", "end"] = Field(
        "start", description="Whether a fiscal year has the number of the year in which it starts, or ends."
    )
    holidays: Several[str] = Field([], description="Countries or regions, such as `US` or `DE-BY`.")

    def model_post_init(self, _: object) -> None:
        if self.year_end != "nearest" and not self.weeks:
            raise OptionError("year_end", "this needs a `pattern` of weeks.")

    @property
    def is_fiscal(self) -> bool:
        return bool(self.model_fields_set - {"holidays"})

    @property
    def weeks(self) -> list[int]:
        """The length of each period of a quarter, unless the periods are months."""
        return [] if self.pattern == "months" else [int(each) for each in self.pattern.split("-")]

    @property
    def dumped(self) -> dict[str, object]:
        """What was declared, as a record keeps it."""
        return self.model_dump(mode="json", exclude_unset=True)
