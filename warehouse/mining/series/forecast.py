"""The `forecast` method."""

from warehouse.errors import OptionError
from warehouse.mining.method import Job, Result
from warehouse.mining.series.options import Forecast
from warehouse.mining.series.time_axis import DEFAULT_SEASONS

MAX_ARIMA_SEASON = 60  # the Kalman filter's work grows with the cube of the season


def forecast(job: Job, options: Forecast) -> Result:
    """Forecast time series with intervals, and backtest against the seasonal naive forecast.

    Side results: models, backtest (a row per series each), holdout (the backtest's forecasts).
    """
    from warehouse.mining.series.backtest import forecast_all
    from warehouse.mining.series.timeline import read_timeline

    timeline = read_timeline(job, options, regressors=options.regressors)
    seasons = sorted(set(options.season or DEFAULT_SEASONS.get(timeline.axis.grain, [])) - {1}) or [1]
    season = seasons[0]
    if options.model == "arima" and season > 1 and any(options.seasonal_order):
        if season > MAX_ARIMA_SEASON:
            raise OptionError("season", f"arima takes at most {MAX_ARIMA_SEASON}. Choose another model.")
        if any(options.seasonal_order[lag] and options.order[lag] >= season for lag in (0, 2)):
            raise OptionError("order", f"p and q must be less than the season, which is {season}.")
    main, sides = forecast_all(timeline, seasons, options.horizon or season, options)
    return Result(main, sides, notes=timeline.notes)
