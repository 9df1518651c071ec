"""Forecasts one series by exponential smoothing (ETS), seasonal ARIMA or the seasonal naive method.

See Hyndman and Athanasopoulos, "Forecasting: Principles and Practice".
"""

import warnings
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any

import numpy as np

from warehouse.engine.arrays import Floats
from warehouse.engine.extras import extra
from warehouse.mining.series.options import Forecast

MIN_LENGTH = 10  # periods needed to fit a model
TRENDS: dict[str, dict[str, Any]] = {
    "N": {},
    "A": {"trend": "add"},
    "Ad": {"trend": "add", "damped_trend": True},
}


@dataclass(frozen=True)
class Prediction:
    model: str
    mean: Floats
    standard_error: Floats
    converged: bool = True

    def with_bounds(self, options: Forecast) -> Floats:
        """The forecast and its lower and upper bounds, in the input's units. Shape (3, horizon)."""
        margin = -NormalDist().inv_cdf((1 - options.level) / 2) * self.standard_error
        bands = np.array([self.mean, self.mean - margin, self.mean + margin])
        if options.seasonality == "multiplicative":
            bands = np.exp(bands)
        return bands if options.floor is None else np.maximum(bands, options.floor)


def predict(series: Floats, season: int, horizon: int, options: Forecast) -> Prediction:
    """A series that is too short or too flat for the model gets the naive forecast."""
    if options.algorithm == "naive" or len(series) < MIN_LENGTH or series.min() == series.max():
        return naive(series, season, horizon)
    mean, std = series.mean(), series.std()  # the optimizers' tolerances suit values near 1
    fit = _ets if options.algorithm == "ets" else _arima
    with warnings.catch_warnings(record=True):  # whether the fit converged is reported in the result
        warnings.simplefilter("ignore")
        try:
            scaled = fit((series - mean) / std, season, horizon, options)
        except np.linalg.LinAlgError:
            scaled = None
    if scaled is None or not np.isfinite(scaled.mean + scaled.standard_error).all():
        return naive(series, season, horizon)
    return replace(scaled, mean=mean + std * scaled.mean, standard_error=std * scaled.standard_error)


def naive(series: Floats, season: int, horizon: int) -> Prediction:
    """Repeats the last season, or the last value if there is no more than one season."""
    lag = season if len(series) > season else 1
    changes, ahead = series[lag:] - series[:-lag], np.arange(horizon)
    variance = np.mean(changes**2) if len(changes) else np.nan
    name = "naive" if lag == 1 else f"seasonal naive[{lag}]"
    return Prediction(name, series[-lag:][ahead % lag], np.sqrt(variance * (ahead // lag + 1)))


def _ets(series: Floats, season: int, horizon: int, options: Forecast) -> Prediction:
    """Of the additive models with and without trend, damping and season, the one with the least AICc."""
    with extra("analytics"):
        import pandas as pd  # type: ignore[import-untyped, unused-ignore]
        from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    count = len(series)
    seasons: dict[str, dict[str, Any]] = {"N)": {}}
    if season > 1 and count >= max(2 * season, MIN_LENGTH + season):
        seasons[f"A)[{season}]"] = {"seasonal": "add", "seasonal_periods": season}
    fits = []
    for season_name, seasonal in seasons.items():
        for trend_name, trend in TRENDS.items():
            model = ETSModel(pd.Series(series), initialization_method="heuristic", **trend, **seasonal)
            fit = model.fit(disp=False)
            # The initial states are estimated from the data too, so they count as parameters.
            n_parameters = len(fit.params) + 2 + bool(trend) + (season - 1 if seasonal else 0)
            deviance = count * np.log(max(fit.mse, 1e-20))
            aicc = deviance + 2 * n_parameters * count / max(count - n_parameters - 1, 1)
            fits.append((aicc, f"ETS(A,{trend_name},{season_name}", n_parameters, fit))
    _, name, n_parameters, fit = min(fits, key=lambda each: each[0])
    ahead = fit.get_prediction(start=count, end=count + horizon - 1)
    variance = np.asarray(ahead.var_pred_mean) * count / max(count - n_parameters + 1, 1)
    return Prediction(name, np.asarray(ahead.predicted_mean), np.sqrt(variance), fit.mle_retvals["converged"])


def _arima(series: Floats, season: int, horizon: int, options: Forecast) -> Prediction:
    with extra("analytics"):
        from statsmodels.tsa.arima.model import ARIMA

    name, seasonal = "ARIMA({},{},{})".format(*options.order), (0, 0, 0, 0)
    needed = max((1 + options.seasonal_order[1]) * season, MIN_LENGTH + season)
    if season > 1 and any(options.seasonal_order) and len(series) >= needed:
        p, d, q = options.seasonal_order
        name, seasonal = f"{name}({p},{d},{q})[{season}]", (p, d, q, season)
    if len(series) <= sum(options.order) + sum(seasonal[:3]) + seasonal[1] * season:
        return naive(series, season, horizon)
    fit = ARIMA(series, order=options.order, seasonal_order=seasonal).fit(cov_type="none")
    ahead = fit.get_forecast(horizon)
    return Prediction(name, ahead.predicted_mean, ahead.se_mean, fit.mle_retvals["converged"])
