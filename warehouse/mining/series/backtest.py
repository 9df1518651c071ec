"""Forecasts every series, and tries the same method on the ends that it holds out."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from warehouse.engine.render import Sql
from warehouse.errors import OptionError
from warehouse.mining.series.forecasters import SHORTEST, naive, predict
from warehouse.mining.series.timeline import MAX_POINTS, Floats, Timeline, stacked

if TYPE_CHECKING:
    from warehouse.mining.series.forecast import Forecast

BANDS = ("forecast", "lower", "upper")
FORECASTS = {"series": int, "time": int, "ahead": int, **dict.fromkeys(BANDS, float)}
HOLDOUT = {**FORECASTS, "value": float, "naive": float}
ERRORS = ("mae", "naive_mae", "rmse", "naive_rmse", "relative_mae", "coverage")


def forecast_all(timeline: Timeline, season: int, horizon: int, options: "Forecast") -> tuple[Sql, dict[str, Sql]]:
    """The forecasts, and the side results."""
    if horizon * len(timeline) > MAX_POINTS:
        raise OptionError("horizon", f"all the series together may have at most {MAX_POINTS:,} forecasts.")
    values = timeline.logarithms() if options.seasonality == "multiplicative" else timeline.values
    ahead = np.arange(horizon)
    forecasts, holdouts, models, converged, scores = [], [], [], [], []

    def columns(number: int, known: int, bands: Floats) -> dict[str, object]:
        times = timeline.first_steps[number] + known + ahead
        place = {"series": np.full(horizon, number), "time": times, "ahead": ahead + 1}
        return {**place, **dict(zip(BANDS, bands, strict=True))}

    for number, span in timeline.each():
        series = values[span]
        prediction = predict(series, season, horizon, options)
        forecasts.append(columns(number, len(series), prediction.bands(options)))
        models.append(prediction.model)
        converged.append(prediction.converged)
        trials = [
            {
                **columns(number, known, predict(series[:known], season, horizon, options).bands(options)),
                "value": timeline.values[span][known : known + horizon],
                "naive": naive(timeline.values[span][:known], season, horizon).mean,
            }
            for known in _origins(len(series), season, horizon, options.backtests)
        ]
        if trials:
            holdouts.append(stacked(trials, HOLDOUT))
            scores.append({"series": [number], "periods": [horizon * len(trials)], **_errors(holdouts[-1])})

    backtest = stacked(scores, {"series": int, "periods": int, **dict.fromkeys(ERRORS, float)})
    backtest["beats_naive"] = backtest["mae"] < backtest["naive_mae"]
    fitted = {
        "series": np.arange(len(timeline)),
        "periods": timeline.lengths,
        "model": pa.array(models, pa.string()),
        "converged": np.array(converged, bool),
    }
    timeline.notes.extend(_notes(models, converged, backtest["beats_naive"].tolist(), options))
    return timeline.rows("forecasts", stacked(forecasts, FORECASTS)), {
        "models": timeline.rows("models", fitted),
        "backtest": timeline.rows("backtest", backtest),
        "holdout": timeline.rows("holdout", stacked(holdouts, HOLDOUT)),
    }


def _origins(count: int, season: int, horizon: int, backtests: int) -> range:
    """How many periods each backtest may see: enough to fit a model, and more than a season."""
    possible = min(backtests, (count - max(SHORTEST, season + 1)) // horizon)
    return range(count - possible * horizon, count, horizon)


def _errors(holdout: dict[str, Floats]) -> dict[str, list[float]]:
    value = holdout["value"]
    misses = np.abs([holdout["forecast"] - value, holdout["naive"] - value])
    mae, rmse = misses.mean(axis=1), np.sqrt((misses**2).mean(axis=1))
    coverage = np.mean((holdout["lower"] <= value) & (value <= holdout["upper"]))
    errors = [*mae, *rmse, mae[0] / mae[1] if mae[1] else np.nan, coverage]
    return {name: [float(error)] for name, error in zip(ERRORS, errors, strict=True)}


def _notes(models: list[str], converged: list[bool], wins: list[bool], options: "Forecast") -> Iterator[str]:
    if options.algorithm != "naive":
        if fallen := sum("naive" in model for model in models):
            yield f"{fallen:,} series too short or too flat for the model got the naive forecast."
        if wins:
            yield f"In the backtest, {sum(wins):,} of {len(wins):,} series beat the seasonal naive forecast."
    if unsettled := len(converged) - sum(converged):
        yield f"The fit did not converge for {unsettled:,} series: see the side result models."
    if options.backtests and len(wins) < len(models):
        yield f"{len(models) - len(wins):,} series had too few periods to backtest at this horizon."
