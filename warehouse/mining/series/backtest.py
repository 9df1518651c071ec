"""The results of `forecast`: every series' forecasts, its model, and its backtest against the seasonal naive one."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from warehouse.engine.arrays import Floats, Integers, to_arrow
from warehouse.engine.compiled import in_parallel
from warehouse.engine.render import Sql
from warehouse.errors import OptionError
from warehouse.mining.series.forecasters import naive
from warehouse.mining.series.options import Forecast
from warehouse.mining.series.prediction import MIN_LENGTH, History
from warehouse.mining.series.regressors import read_regressors
from warehouse.mining.series.seasons import min_length
from warehouse.mining.series.selection import Choice, forecast_and_backtest
from warehouse.mining.series.timeline import MAX_POINTS, Timeline, concatenate_results

Columns = dict[str, Any]

FORECAST_AND_BOUNDS = ("forecast", "lower", "upper")
FORECAST_COLUMNS = {"series": int, "time": int, "ahead": int, **dict.fromkeys(FORECAST_AND_BOUNDS, float)}
HOLDOUT_COLUMNS = {**FORECAST_COLUMNS, "value": float, "naive": float}
MODEL_COLUMNS = {"series": int, "periods": int, "model": object, "converged": bool}
BATCH_SIZE = 1 << 14  # values: small enough to share among threads, and for an interrupt to be noticed soon


def forecast_all(timeline: Timeline, seasons: list[int], horizon: int, options: Forecast) -> tuple[Sql, dict[str, Sql]]:
    """The forecasts, and the side results."""
    if horizon * len(timeline) > MAX_POINTS:
        raise OptionError("horizon", f"all the series together may have at most {MAX_POINTS:,} forecasts.")
    if options.seasonality == "multiplicative":
        timeline.require_positive()
    regressors = read_regressors(timeline, options.regressors, horizon)

    def forecast_batch(batch: tuple[Integers, Integers | slice]) -> tuple[Columns, Columns, list[Columns]]:
        numbers, matrix = batch[0], timeline.values[batch[1]].reshape(len(batch[0]), -1)
        positions = (timeline.offsets[numbers] + numbers * horizon)[:, None] + np.arange(matrix.shape[1] + horizon)
        history = History(matrix, regressors[:, positions].swapaxes(0, 1), seasons)
        final, backtests = forecast_and_backtest(history, options)
        holdouts = [
            {
                **_forecast_columns(timeline, numbers, each),
                "value": matrix[:, each.history.length :][:, : each.history.horizon].ravel(),
                "naive": naive(each.history.values, seasons[0], each.history.horizon).mean.ravel(),
            }
            for each in backtests
        ]
        fitted = {"periods": np.full(len(numbers), history.length), "model": final.names, "converged": final.converged}
        return _forecast_columns(timeline, numbers, final), {"series": numbers, **fitted}, holdouts

    threads = 1 if options.model == "arima" else timeline.job.db.threads  # statsmodels holds the interpreter's lock
    batches, results = timeline.equal_length_batches(BATCH_SIZE, horizon), []
    while some := list(islice(batches, 4 * threads)):  # a few at a time, so that the progress shown is true
        results += in_parallel(forecast_batch, some, threads)

    forecasts = concatenate_results([each[0] for each in results], FORECAST_COLUMNS)
    models = concatenate_results([each[1] for each in results], MODEL_COLUMNS)
    holdout = concatenate_results([fold for each in results for fold in each[2]], HOLDOUT_COLUMNS)
    backtest = _error_metrics(holdout)
    timeline.notes.extend(_model_notes(models, seasons, options))
    timeline.notes.extend(_backtest_notes(backtest, len(timeline), horizon, options))
    models["model"] = to_arrow(models["model"]) if len(timeline) else pa.nulls(0, pa.string())
    sides = {"models": models, "backtest": backtest, "holdout": holdout}
    return timeline.to_query("forecasts", forecasts), {name: timeline.to_query(name, sides[name]) for name in sides}


def _forecast_columns(timeline: Timeline, numbers: Integers, choice: Choice) -> Columns:
    ahead = np.arange(choice.history.horizon)
    return {
        "series": numbers.repeat(len(ahead)),
        "time": (timeline.first_steps[numbers, None] + choice.history.length + ahead).ravel(),
        "ahead": np.tile(ahead + 1, len(numbers)),
        **{name: choice.bands[:, index].ravel() for index, name in enumerate(FORECAST_AND_BOUNDS)},
    }


def _error_metrics(holdout: Columns) -> Columns:
    series, starts, periods = np.unique(holdout["series"], return_index=True, return_counts=True)

    def mean(values: Floats) -> Floats:
        means: Floats = np.add.reduceat(values, starts, dtype=float) / periods
        return means

    value = holdout["value"]
    errors, naive_errors = holdout["forecast"] - value, holdout["naive"] - value
    mae, naive_mae = mean(np.abs(errors)), mean(np.abs(naive_errors))
    return {
        "series": series,
        "periods": periods,
        "mae": mae,
        "naive_mae": naive_mae,
        "rmse": np.sqrt(mean(errors**2)),
        "naive_rmse": np.sqrt(mean(naive_errors**2)),
        "relative_mae": mae / np.where(naive_mae > 0, naive_mae, np.nan),
        "coverage": mean((holdout["lower"] <= value) & (value <= holdout["upper"])),
        "beats_naive": mae < naive_mae,
    }


def _model_notes(models: Columns, seasons: list[int], options: Forecast) -> Iterator[str]:
    lengths, names = models["periods"], models["model"].tolist()
    if len(names) == 1:
        yield f"The model is {names[0]}."
    if options.model == "naive":
        return
    if options.model == "auto":
        if short := np.sum(lengths < MIN_LENGTH):
            yield f"{short:,} series of under {MIN_LENGTH} periods got the naive forecast."
    elif n_naive := sum("naive" in name for name in names):
        yield f"{n_naive:,} series too short or too flat for the model got the naive forecast."
    for season in seasons:
        needed = min_length(season)
        if season > 1 and (short := np.sum(lengths < needed)):
            yield f"A season of {season:,} takes {needed:,} periods to estimate, so {short:,} series went without it."
    if unconverged := np.sum(~models["converged"]):
        yield f"The fit did not converge for {unconverged:,} series: see the side result models."


def _backtest_notes(backtest: Columns, n_series: int, horizon: int, options: Forecast) -> Iterator[str]:
    tested, wins = len(backtest["series"]), backtest["beats_naive"].sum()
    losses = np.sum(backtest["mae"] > backtest["naive_mae"])
    if options.model != "naive" and tested == n_series == 1:
        verdict = "beat" if wins else "lost to" if losses else "tied with"
        yield (
            f"In the backtest it {verdict} the seasonal naive forecast: its mean absolute error was "
            f"{_rounded(backtest['mae'][0])} against {_rounded(backtest['naive_mae'][0])}."
        )
    elif options.model != "naive" and tested:
        yield (
            f"In the backtest, {wins:,} of {tested:,} series beat the seasonal naive forecast, "
            f"and {losses:,} lost to it."
        )
    if short := np.sum(backtest["periods"] < (wanted := horizon * options.backtests)):
        yield f"{short:,} series had too short a history to hold out {wanted:,} periods: the backtest has fewer."
    if options.backtests and tested < n_series:
        yield f"{n_series - tested:,} series had too few periods to backtest."


def _rounded(error: float) -> str:
    return f"{error:,.0f}" if error >= 100 else f"{error:.3g}"
