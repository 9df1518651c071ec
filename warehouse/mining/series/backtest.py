"""Forecasts every series, and backtests the method by rolling-origin evaluation."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from warehouse.engine.arrays import Floats, to_arrow
from warehouse.engine.render import Sql
from warehouse.errors import OptionError
from warehouse.mining.series.forecasters import MIN_LENGTH, naive, predict
from warehouse.mining.series.options import Forecast
from warehouse.mining.series.timeline import MAX_POINTS, Timeline, concatenate_results

FORECAST_AND_BOUNDS = ("forecast", "lower", "upper")
FORECAST_COLUMNS = {"series": int, "time": int, "ahead": int, **dict.fromkeys(FORECAST_AND_BOUNDS, float)}
HOLDOUT_COLUMNS = {**FORECAST_COLUMNS, "value": float, "naive": float}
ERROR_METRICS = ("mae", "naive_mae", "rmse", "naive_rmse", "relative_mae", "coverage")


def forecast_all(timeline: Timeline, season: int, horizon: int, options: Forecast) -> tuple[Sql, dict[str, Sql]]:
    """The forecasts, and the side results."""
    if horizon * len(timeline) > MAX_POINTS:
        raise OptionError("horizon", f"all the series together may have at most {MAX_POINTS:,} forecasts.")
    values = timeline.log_values() if options.seasonality == "multiplicative" else timeline.values
    ahead = np.arange(horizon)
    forecasts, holdouts, models, converged, scores = [], [], [], [], []

    def columns(number: int, n_train: int, forecast: Floats) -> dict[str, object]:
        times = timeline.first_steps[number] + n_train + ahead
        keys = {"series": np.full(horizon, number), "time": times, "ahead": ahead + 1}
        return {**keys, **dict(zip(FORECAST_AND_BOUNDS, forecast, strict=True))}

    for number, positions in timeline.each_series():
        series = values[positions]
        prediction = predict(series, season, horizon, options)
        forecasts.append(columns(number, len(series), prediction.with_bounds(options)))
        models.append(prediction.model)
        converged.append(prediction.converged)
        folds = [
            {
                **columns(number, n_train, predict(series[:n_train], season, horizon, options).with_bounds(options)),
                "value": timeline.values[positions][n_train : n_train + horizon],
                "naive": naive(timeline.values[positions][:n_train], season, horizon).mean,
            }
            for n_train in _training_lengths(len(series), season, horizon, options.backtests)
        ]
        if folds:
            holdouts.append(concatenate_results(folds, HOLDOUT_COLUMNS))
            scores.append({"series": [number], "periods": [horizon * len(folds)], **_error_metrics(holdouts[-1])})

    backtest = concatenate_results(scores, {"series": int, "periods": int, **dict.fromkeys(ERROR_METRICS, float)})
    backtest["beats_naive"] = backtest["mae"] < backtest["naive_mae"]
    fitted = {
        "series": np.arange(len(timeline)),
        "periods": timeline.lengths,
        "model": to_arrow(models) if models else pa.nulls(0, pa.string()),
        "converged": np.array(converged, bool),
    }
    timeline.notes.extend(_notes(models, converged, backtest["beats_naive"].tolist(), options))
    return timeline.to_query("forecasts", concatenate_results(forecasts, FORECAST_COLUMNS)), {
        "models": timeline.to_query("models", fitted),
        "backtest": timeline.to_query("backtest", backtest),
        "holdout": timeline.to_query("holdout", concatenate_results(holdouts, HOLDOUT_COLUMNS)),
    }


def _training_lengths(count: int, season: int, horizon: int, backtests: int) -> range:
    """The training length of each backtest: enough to fit a model, and more than one season."""
    possible = min(backtests, (count - max(MIN_LENGTH, season + 1)) // horizon)
    return range(count - possible * horizon, count, horizon)


def _error_metrics(holdout: dict[str, Floats]) -> dict[str, list[float]]:
    value = holdout["value"]
    absolute_errors = np.abs([holdout["forecast"] - value, holdout["naive"] - value])
    mae, rmse = absolute_errors.mean(axis=1), np.sqrt((absolute_errors**2).mean(axis=1))
    coverage = np.mean((holdout["lower"] <= value) & (value <= holdout["upper"]))
    errors = [*mae, *rmse, mae[0] / mae[1] if mae[1] else np.nan, coverage]
    return {name: [float(error)] for name, error in zip(ERROR_METRICS, errors, strict=True)}


def _notes(models: list[str], converged: list[bool], beats_naive: list[bool], options: Forecast) -> Iterator[str]:
    if options.algorithm != "naive":
        if n_naive := sum("naive" in model for model in models):
            yield f"{n_naive:,} series too short or too flat for the model got the naive forecast."
        if beats_naive:
            wins = sum(beats_naive)
            yield f"In the backtest, {wins:,} of {len(beats_naive):,} series beat the seasonal naive forecast."
    if n_unconverged := len(converged) - sum(converged):
        yield f"The fit did not converge for {n_unconverged:,} series: see the side result models."
    if options.backtests and len(beats_naive) < len(models):
        yield f"{len(models) - len(beats_naive):,} series had too few periods to backtest at this horizon."
