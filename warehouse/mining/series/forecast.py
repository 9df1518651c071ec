"""The `forecast` method."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from warehouse.errors import OptionError
from warehouse.mining.method import Job, Result
from warehouse.mining.series.clock import SEASONS
from warehouse.mining.series.options import Seasonality, SeriesOptions

LONGEST_ARIMA_SEASON = 60  # the filter's work grows with the cube of the season
Order = Annotated[list[Annotated[int, Field(ge=0, le=12)]], Field(min_length=3, max_length=3)]


class Forecast(SeriesOptions):
    horizon: int | None = Field(
        None, ge=1, le=100_000, description="How many periods to forecast. By default, one season."
    )
    algorithm: Literal["ets", "arima", "naive"] = Field(
        "ets", description="Exponential smoothing, seasonal ARIMA, or the last season repeated."
    )
    season: int | None = Field(
        None, ge=1, description="The season's length in periods; 1 for none. By default, usual for the grain."
    )
    seasonality: Seasonality = "additive"
    order: Order = Field([0, 1, 1], description="ARIMA's p, d and q.")
    seasonal_order: Order = Field([0, 1, 1], description="ARIMA's seasonal P, D and Q.")
    level: float = Field(0.95, gt=0, lt=1, description="The share of outcomes that the interval should hold.")
    floor: float | None = Field(
        None, allow_inf_nan=False, description="The least that a forecast or its interval may be."
    )
    backtests: int = Field(
        1, ge=0, description="How many horizons at the end to hold out in turn, each with a fresh fit."
    )

    @model_validator(mode="after")
    def _orders_need_arima(self) -> Self:
        for option in ("order", "seasonal_order"):
            if self.algorithm != "arima" and getattr(self, option) != type(self).model_fields[option].default:
                raise OptionError(option, "this applies only where algorithm is arima.")
        return self


def forecast(job: Job, options: Forecast) -> Result:
    """Forecast time series with intervals, and backtest against the seasonal naive forecast.

    Side results: models, backtest (a row per series each), holdout (the backtest's forecasts).
    """
    from warehouse.mining.series.backtest import forecast_all
    from warehouse.mining.series.timeline import read_timeline

    timeline = read_timeline(job, options)
    season = options.season or SEASONS.get(timeline.clock.grain, [1])[0]
    if options.algorithm == "arima" and season > 1 and any(options.seasonal_order):
        if season > LONGEST_ARIMA_SEASON:
            raise OptionError("season", f"arima takes at most {LONGEST_ARIMA_SEASON}. Use the algorithm ets.")
        if any(options.seasonal_order[lag] and options.order[lag] >= season for lag in (0, 2)):
            raise OptionError("order", f"p and q must be less than the season, which is {season}.")
    main, sides = forecast_all(timeline, season, options.horizon or season, options)
    return Result(main, sides, notes=timeline.notes)
