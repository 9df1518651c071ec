"""The options that turn facts into series, which all the time series methods share."""

from typing import Annotated, Literal

from pydantic import Field

from warehouse.mining.method import Column, Columns, OptionalColumn, Options

Grain = Literal["second", "minute", "hour", "day", "week", "month", "quarter", "year"]

Seasonality = Annotated[
    Literal["additive", "multiplicative"],
    Field(description="Whether the season adds to the level, or grows with it. The latter works on logs."),
]


class SeriesOptions(Options):
    repeats_input = False

    time: Column = Field(description="The column of dates, timestamps or whole-numbered steps.")
    value: OptionalColumn = Field(None, description="The column to measure. Without it, rows are counted.")
    series: Columns = Field([], description="The columns that tell one series from another.")
    grain: Grain | None = Field(
        None, description="The length of a period. It may be left out where the times are regular already."
    )
    aggregate: Literal["sum", "mean", "median", "min", "max", "count"] = Field(
        "sum", description="How the values within a period combine."
    )
    missing: Literal["error", "zero", "interpolate", "previous"] = Field(
        "error", description="What a period with no value becomes."
    )
    partial: Literal["keep", "drop"] = Field(
        "keep", description="What becomes of a first or last week, month, quarter or year that is cut short."
    )
