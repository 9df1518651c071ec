"""Chooses each series' model by rolling-origin evaluation, and backtests that choice on periods that it did not see.

The history is rolled back a horizon at a time. At each point the model is chosen by the forecasts from the points
before it, so a backtest is exactly what the method would have given on the day.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warehouse.engine.arrays import Flags, Floats, Integers
from warehouse.mining.series.options import Forecast
from warehouse.mining.series.prediction import (
    INTERMITTENT_ZEROS,
    MIN_LENGTH,
    History,
    Predictions,
    floored,
    predict,
    z_score,
)
from warehouse.mining.series.seasons import min_length

CANDIDATES: tuple[str, ...] = ("combination", "intermittent", "ets", "theta", "naive")  # the default first
INTERMITTENT = CANDIDATES.index("intermittent")  # the default for series with many zeros
SELECTION_FOLDS = 3
MIN_HISTORY = 4  # periods before a backtest
MAX_ERROR_RATIO = 0.4  # of a challenger's squared error to the default's
MIN_T_STATISTIC = 3  # of the differences between their absolute errors
MAX_SURPRISE = 5  # standard errors that one held-out value counts for, at most, in widening an interval


@dataclass(frozen=True)
class Choice:
    """The chosen models' forecasts from one history."""

    history: History
    bands: Floats  # (n_series, 3, horizon)
    names: NDArray[Any]
    converged: Flags


def forecast_and_backtest(history: History, options: Forecast) -> tuple[Choice, list[Choice]]:
    """The forecasts of series of equal length, and those of each backtest, earliest first."""
    is_auto = options.model == "auto"
    candidates, n_folds = (CANDIDATES, SELECTION_FOLDS) if is_auto else ((options.model,), 0)
    if is_auto and options.regressors:
        candidates = candidates[:-1]  # the naive forecast would ignore their future
    histories, series = _rolled_back(history, options.backtests + n_folds), np.arange(len(history.values))

    @cache
    def predicted(index: int) -> Predictions:
        return predict(histories[index], candidates, options)

    def choose(index: int) -> Choice:
        own, found = histories[index], predicted(index)
        # A history that is too short for the season says little about the models that have it.
        needed = min_length(own.seasons[0])
        shortest = max(MIN_LENGTH, needed if own.length >= needed else 0)
        folds = [each for each in range(index + 1, len(histories)) if histories[each].length >= shortest][:n_folds]
        chosen = np.where(is_auto & (found.zero_share >= INTERMITTENT_ZEROS), INTERMITTENT, 0)
        widening = np.ones(len(series))
        if folds:
            tried = np.concatenate([predicted(each).bands for each in reversed(folds)], axis=-1)
            actual = own.values[:, -tried.shape[-1] :]
            chosen = _challenge(chosen, np.abs(tried[:, :, 0] - actual), has_zeros=found.zero_share > 0)
            widening = _widening(tried[chosen, series], actual, options.level)
        bands = found.bands[chosen, series]
        bands[:, 1:] = bands[:, :1] + (bands[:, 1:] - bands[:, :1]) * widening[:, None, None]
        return Choice(own, floored(bands, own, options), found.names[chosen, series], found.converged[chosen, series])

    final, *backtests = map(choose, range(min(1 + options.backtests, len(histories))))
    return final, backtests[::-1]


def _rolled_back(history: History, n_earlier: int) -> list[History]:
    """The history, then each time a horizon less of it: at most a third, and not so much that its season is lost."""
    histories, needed = [history], min_length(history.seasons[0])
    while len(histories) <= n_earlier and (length := histories[-1].length) > MIN_HISTORY:
        spare = length - needed if length > needed else length
        histories.append(histories[-1].held_out(min(history.horizon, length // 3, spare)))
    return histories


def _challenge(default: Integers, errors: Floats, has_zeros: Flags) -> Integers:
    """The best candidate that beats the default by far, and beyond chance. Errors are (n_candidates, n_series, n).

    A few backtests are noisy: to take whichever model won them forecasts worse than never to leave the default.
    """
    series, means = np.arange(len(default)), np.mean(errors**2, axis=2)
    gains = errors[default, series] - errors
    wins = means < MAX_ERROR_RATIO * means[default, series]
    wins &= gains.mean(axis=2) * np.sqrt(gains.shape[2] - 1) > MIN_T_STATISTIC * gains.std(axis=2)
    wins[INTERMITTENT] &= has_zeros
    return np.where(wins.any(axis=0), np.where(wins, means, np.inf).argmin(axis=0), default)


def _widening(bands: Floats, actual: Floats, level: float) -> Floats:
    """The factor that takes each series' variance half way to what its backtests showed, where that was more."""
    standard_error = (bands[:, 2] - bands[:, 0]) / z_score(level)
    surprise = np.abs(actual - bands[:, 0]) / np.where(standard_error > 0, standard_error, np.inf)
    variance_ratio = np.mean(np.minimum(surprise, MAX_SURPRISE) ** 2, axis=1)
    factor: Floats = np.sqrt(np.maximum((1 + variance_ratio) / 2, 1))
    return factor
