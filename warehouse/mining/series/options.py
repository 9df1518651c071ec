"""The options of the time series methods."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, FiniteFloat, model_validator

from warehouse.errors import OptionError
from warehouse.mining.method import Column, Columns, OptionalColumn, Options
from warehouse.project.declaration import Several

Grain = Literal[
    "second",
    "minute",
    "hour",
    "day",
    "week",
    "month",
    "quarter",
    "year",
    "fiscal_week",
    "fiscal_period",
    "fiscal_quarter",
    "fiscal_year",
]
ArimaOrder = Annotated[list[Annotated[int, Field(ge=0, le=12)]], Field(min_length=3, max_length=3)]
Text = Annotated[str, BeforeValidator(str)]  # YAML reads 2024-03-01 as a date


class SeriesOptions(Options):
    """The options that aggregate rows into regular series."""

    repeats_input = False

    time: Column = Field(description="The column of dates, timestamps or whole-numbered steps.")
    value: OptionalColumn = Field(None, description="The column to measure. Without it, rows are counted.")
    series: Columns = Field([], description="The columns that identify a series.")
    grain: Grain | None = Field(
        None, description="The length of a period. It may be left out where the times are regular already."
    )
    aggregate: Literal["sum", "mean", "median", "min", "max", "count"] = Field(
        "sum", description="How the values within a period combine."
    )
    missing: Literal["error", "zero", "interpolate", "previous"] = Field(
        "error", description="How to fill a period that has no value."
    )
    partial: Literal["keep", "drop"] = Field(
        "drop", description="What to do with a first or last period that the input covers only in part."
    )


class Decompose(SeriesOptions):
    main_options = ("value", "series", "grain", "missing", "season")

    season: Several[Annotated[int, Field(ge=2)]] = Field(
        [], description="The season's length in periods, or several. By default, those usual for the grain."
    )
    algorithm: Literal["stl", "moving-average"] = Field(
        "stl", description="STL lets a season change slowly. The classical moving-average method does not."
    )
    seasonality: Literal["additive", "multiplicative"] = Field(
        "additive", description="Whether the season adds to the level, or grows with it. The latter works on logs."
    )
    robust: bool = Field(True, description="Whether to limit the influence of outliers on trend and season.")
    window: int | None = Field(
        None, ge=1, description="The periods in the trailing moving average. By default, the shortest season."
    )
    min_score: float = Field(4, gt=0, description="How many robust standard deviations make a residual an anomaly.")


class Periods(SeriesOptions):
    main_options = ("value", "series", "grain", "missing", "significance")

    significance: float = Field(
        0.01, gt=0, le=1, description="The chance that a series of pure noise shows any period. 1 shows all."
    )
    top: int = Field(10, ge=1, le=1_000_000, description="The most periods to give for a series.")


class Forecast(SeriesOptions):
    main_options = ("value", "series", "grain", "missing", "horizon", "model", "regressors")

    horizon: int | None = Field(
        None, ge=1, le=100_000, description="How many periods to forecast. By default, the shortest season."
    )
    model: Literal["auto", "combination", "ets", "theta", "intermittent", "naive", "arima"] = Field(
        "auto", description="The model. With auto, a backtest chooses for each series among all but arima."
    )
    algorithm: Literal["ets", "arima", "naive"] | None = Field(None, description="Another name for model.")
    regressors: Columns = Field(
        [], description="Columns that explain the value, such as holidays. Rows without a value give their future."
    )
    season: Several[Annotated[int, Field(ge=1)]] | None = Field(
        None, description="The season's length in periods, or several; 1 for none. By default, usual for the grain."
    )
    seasonality: Literal["auto", "additive", "multiplicative"] = Field(
        "auto", description="Whether the season adds to the level, or grows with it. Multiplicative works on logs."
    )
    order: ArimaOrder = Field([0, 1, 1], description="ARIMA's p, d and q.")
    seasonal_order: ArimaOrder = Field([0, 1, 1], description="ARIMA's seasonal P, D and Q.")
    level: float = Field(0.95, gt=0, lt=1, description="The confidence level of the prediction interval.")
    floor: float | None = Field(
        None,
        allow_inf_nan=False,
        description="A lower limit for the forecast and its interval. By default 0, if the series was never negative.",
    )
    backtests: int = Field(
        1, ge=0, description="How many horizons at the end to hold out in turn, each with a fresh choice and fit."
    )

    @model_validator(mode="before")
    @classmethod
    def _algorithm_names_the_model(cls, settings: Any) -> Any:
        is_named = isinstance(settings, Mapping) and settings.get("algorithm") in ("ets", "arima", "naive")
        return {"model": settings["algorithm"], **settings} if is_named else settings

    @model_validator(mode="after")
    def _options_suit_the_model(self) -> Self:
        if self.algorithm not in (None, self.model):
            raise OptionError("algorithm", "this is another name for model. Give only one of them.")
        for option in ("order", "seasonal_order"):
            if self.model != "arima" and getattr(self, option) != type(self).model_fields[option].default:
                raise OptionError(option, "this applies only where model is arima.")
        if self.regressors and self.model == "naive":
            raise OptionError("regressors", "the naive model only repeats the past. Choose another model.")
        if self.regressors and not self.value:
            raise OptionError("value", "with regressors, name the column to measure: future rows are those without it.")
        if {self.time, self.value} & set(self.regressors):
            raise OptionError("regressors", "the time and the value cannot be among them.")
        return self


class Similar(SeriesOptions):
    main_options = ("value", "series", "grain", "like", "start", "length", "top")

    like: Several[Text] = Field([], description="The reference series, as one value for each series column.")
    start: Text | None = Field(None, description="The start of the window (subsequence) to search for.")
    length: int | None = Field(None, ge=2, description="That window's length in periods. Without start, finds motifs.")
    query: Several[FiniteFloat] = Field([], description="The shape to look for, as a list of values.")
    top: int = Field(10, ge=1, description="How many matches to give.")
    scale: Literal["zscore", "minmax", "none"] = Field(
        "zscore", description="How each series or window is normalized before it is compared."
    )
    metric: Literal["euclidean", "dtw"] = Field("euclidean", description="Euclidean distance, or dynamic time warping.")
    band: float = Field(0.1, ge=0, le=1, description="How far dtw may warp, as a share of the length.")
    overlap: float = Field(0, ge=0, lt=1, description="The share of its length that a match may overlap another.")

    @model_validator(mode="after")
    def _one_kind_of_search(self) -> Self:
        if self.query and (self.like or self.start or self.length):
            raise OptionError("query", "this is the shape itself, so leave out like, start and length.")
        if len(self.query) == 1:
            raise OptionError("query", "a shape needs at least two values.")
        if self.like and len(self.like) != len(self.series):
            raise OptionError("like", f"give a value for each series column: there are {len(self.series)}.")
        if self.start and not self.length:
            raise OptionError("length", "say how many periods from start to look for.")
        if self.start and self.series and not self.like:
            raise OptionError("like", "name the series that holds the window.")
        if self.like and self.length and not self.start:
            raise OptionError("start", "say where in that series the window begins.")
        if not (self.series or self.query or self.length):
            raise OptionError("series", "name the series to compare, or give a query, or a start and length.")
        return self
