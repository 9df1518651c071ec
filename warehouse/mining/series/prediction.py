"""Forecasts series of equal length by some of the models, with all that surrounds a model.

Closed days are left out and forecast as 0. Regressors and longer seasons are taken out, and put back afterwards.
A series that a model cannot fit gets the naive forecast.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warehouse.engine.arrays import Flags, Floats, Integers
from warehouse.mining.series.forecasters import Fit, Models, naive
from warehouse.mining.series.options import Forecast
from warehouse.mining.series.regression import equal_rows, fit_effects
from warehouse.mining.series.seasons import closed_positions, min_length

MIN_LENGTH = 6  # periods needed to fit a model
MAX_LENGTH = 20_000  # periods that a model is fitted to, unless they are under four of the longest season
INTERMITTENT_ZEROS = 0.25  # the share of open periods without demand from which a series is intermittent
OFF_SEASON_SHARE = 0.25  # of the usual demand. A forecast below it has an upper bound that is lower in proportion
RECENT_PERIODS = 100  # which show whether demand is intermittent, and how large it gets


@dataclass(frozen=True)
class History:
    """Series of equal length, and what is known of the periods to forecast."""

    values: Floats  # (n_series, n_periods)
    regressors: Floats  # (n_series, n_regressors, n_periods + horizon)
    seasons: list[int]  # shortest first

    @property
    def length(self) -> int:
        return int(self.values.shape[1])

    @property
    def horizon(self) -> int:
        return int(self.regressors.shape[2]) - self.length

    def of_series(self, rows: Integers) -> "History":
        return replace(self, values=self.values[rows], regressors=self.regressors[rows])

    def latest(self) -> "History":
        """Without the periods that are too old to be worth fitting."""
        start = max(self.length - max(MAX_LENGTH, 4 * self.seasons[-1]), 0)
        return replace(self, values=self.values[:, start:], regressors=self.regressors[..., start:])

    def held_out(self, horizon: int) -> "History":
        """The history as it was that many periods ago, with those periods to forecast."""
        return replace(self, values=self.values[:, :-horizon], regressors=self.regressors[..., : self.length])


@dataclass(frozen=True)
class Predictions:
    """Each candidate model's forecasts of each series."""

    bands: Floats  # (n_candidates, n_series, 3, horizon): the forecast, its lower and its upper bound
    names: NDArray[Any]  # (n_candidates, n_series)
    converged: Flags  # (n_candidates, n_series)
    zero_share: Floats  # (n_series,): of the recent periods that were open


def predict(whole: History, candidates: Sequence[str], options: Forecast) -> Predictions:
    history, on_logs, season = whole.latest(), options.seasonality == "multiplicative", whole.seasons[0]
    modelled = replace(history, values=np.log(history.values)) if on_logs else history
    shape, baseline = (len(candidates), len(history.values)), naive(modelled.values, season, history.horizon)
    bands = np.stack([_bands(baseline, options.level)] * len(candidates))
    names = np.full(shape, f"{baseline.name}[{season}]" if baseline.is_seasonal else baseline.name, object)
    converged, zero_share = np.ones(shape, bool), np.zeros(len(history.values))

    closed = _closed(history)
    for rows in equal_rows(closed):
        is_open = np.resize(~closed[rows[0]], history.length + history.horizon)
        was_open, will_open = np.split(is_open, [history.length])
        past = history.values[rows][:, was_open]
        varied = rows[np.ptp(history.values[rows], axis=1) > 0]
        if len(varied) and past.shape[1] >= MIN_LENGTH and will_open.any() and list(candidates) != ["naive"]:
            for index, fitted, fitted_names, has_converged in _fit(
                modelled.of_series(varied), ~closed[rows[0]], candidates, options
            ):
                is_fitted = np.isfinite(fitted).all(axis=(1, 2))
                bands[index][np.ix_(varied[is_fitted], np.arange(3), will_open)] = fitted[is_fitted]
                names[index, varied[is_fitted]], converged[index, varied] = fitted_names[is_fitted], has_converged

        # Demand that comes in lumps is far from normal, and its upper bound must reach the size of a lump.
        zero_share[rows] = np.mean(past[:, -RECENT_PERIODS:] == 0, axis=1)
        if (lumpy := zero_share[rows] >= INTERMITTENT_ZEROS).any():
            sizes = np.quantile(past[lumpy, -RECENT_PERIODS:], (1 + options.level) / 2, axis=1, method="higher")
            off_season = OFF_SEASON_SHARE * np.abs(past[lumpy, -RECENT_PERIODS:]).mean(axis=1, keepdims=True)
            reach = sizes[:, None] * np.clip(bands[:, rows[lumpy], 0] / (off_season + 1e-300), 0, 1)
            bands[:, rows[lumpy], 2] = np.maximum(bands[:, rows[lumpy], 2], reach)
        bands[:, rows] *= will_open
    return Predictions(floored(np.exp(bands) if on_logs else bands, whole, options), names, converged, zero_share)


def floored(bands: Floats, history: History, options: Forecast) -> Floats:
    """Unless a floor is set, a series that was never negative has one at 0."""
    own = np.where(history.values.min(axis=1) >= 0, 0, -np.inf)[:, None, None]
    return np.maximum(bands, own if options.floor is None else options.floor) + 0.0  # which turns -0 into 0


def z_score(level: float) -> float:
    """The standard errors from a forecast to its bounds."""
    return -NormalDist().inv_cdf((1 - level) / 2)


def _closed(history: History) -> Flags:
    """The closed positions of the first season or, as with hours in a week, of a longer one that it divides."""
    closed = closed_positions(history.values, history.seasons[0])
    for season in history.seasons[1:]:
        if season % closed.shape[1] == 0 and history.length >= 2 * season:
            closed = np.tile(closed, season // closed.shape[1]) | closed_positions(history.values, season)
    return closed


def _fit(
    history: History, open_positions: Flags, candidates: Sequence[str], options: Forecast
) -> Iterator[tuple[int, Floats, NDArray[Any], bool | Flags]]:
    """Fits the open periods alone. For each candidate but the naive one: its index, bands, names and convergence."""
    cycles = open_positions.reshape(-1, history.seasons[0])
    cycle = history.seasons[0] if (cycles == cycles[0]).all() else len(open_positions)
    season = int(open_positions[:cycle].sum())
    longer = [each for each in history.seasons if each > cycle and history.length >= min_length(each)]

    steps = np.flatnonzero(np.resize(open_positions, history.length + history.horizon))
    past = history.values.take(steps[steps < history.length], axis=1)
    size = np.abs(past).mean(axis=1, keepdims=True)
    effects = fit_effects(
        past / size, steps, history.regressors[..., steps], season, longer, options.seasonality == "auto"
    )
    models = Models(effects.rest, season, len(steps) - past.shape[1], options)
    for index, candidate in enumerate(candidates):
        if candidate != "naive":
            fit: Fit = getattr(models, candidate)
            bands = effects.added_to(_bands(fit, options.level))
            if candidate == "intermittent":  # the variance of such demand is in proportion to its rate
                margin = z_score(options.level) * fit.standard_error * np.sqrt(np.abs(bands[:, 0]))
                bands[:, 1], bands[:, 2] = bands[:, 0] - margin, bands[:, 0] + margin
            bands *= size[:, None]
            has_cycle = fit.is_seasonal | (not open_positions.all())
            names = [
                f"{name}{[cycle] * int(has_first) + longer * int(has_longer) or ''}"
                for name, has_first, has_longer in np.broadcast(fit.name, has_cycle, effects.has_seasons)
            ]
            yield index, bands, np.array(names, object), fit.converged


def _bands(fit: Fit, level: float) -> Floats:
    margin = z_score(level) * fit.standard_error
    return np.stack([fit.mean, fit.mean - margin, fit.mean + margin], axis=1)
