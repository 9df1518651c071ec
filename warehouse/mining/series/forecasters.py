"""The forecasting models, for series of equal length with one season.

See Hyndman and Athanasopoulos, "Forecasting: Principles and Practice". For Theta see Hyndman and Billah, "Unmasking
the Theta method" (2003), and for averaging ETS models Kolassa, "Combining exponential smoothing forecasts using Akaike
weights" (2011).
"""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warehouse.engine.arrays import Flags, Floats
from warehouse.engine.extras import extra
from warehouse.mining.series import smoothing
from warehouse.mining.series.options import Forecast
from warehouse.mining.series.seasons import min_length, seasonal_indices
from warehouse.mining.series.smoothing import Form

MIN_ARIMA_LENGTH = 10  # besides a season
TRENDS = {"N": (False, False), "A": (True, False), "Ad": (True, True)}  # whether there is one, and it is damped


@dataclass(frozen=True)
class Fit:
    """A model's forecasts, shaped (n_series, horizon), and what is known of its fit to each series."""

    name: str | NDArray[Any]
    mean: Floats
    standard_error: Floats
    is_seasonal: bool | Flags
    converged: bool | Flags = True


def naive(matrix: Floats, season: int, horizon: int) -> Fit:
    """Repeats the last season, or the last value if there is less than one."""
    lag = season if matrix.shape[1] >= season else 1
    ahead, span = np.arange(horizon), lag if matrix.shape[1] > lag else 1
    changes = matrix[:, span:] - matrix[:, :-span]
    variance = np.mean(changes**2, axis=1) if changes.size else np.full(len(matrix), np.nan)
    standard_error = np.sqrt(variance[:, None] * (ahead // lag + 1))
    return Fit("naive" if lag == 1 else "seasonal naive", matrix[:, -lag:][:, ahead % lag], standard_error, lag > 1)


class Models:
    """The models of a matrix (n_series, n_periods) of values near 1 in size. Each is fitted when it is first read."""

    def __init__(self, matrix: Floats, season: int, horizon: int, options: Forecast) -> None:
        self.matrix, self.horizon, self.options, self.count = matrix, horizon, options, matrix.shape[1]
        self.season = season if self.count >= min_length(season) else 1
        self.positions = np.arange(self.count + horizon) % self.season
        self.may_multiply = (matrix.min(axis=1) > 0) & (options.seasonality == "auto")

    @cached_property
    def combination(self) -> Fit:
        """The mean of ETS and Theta, whose errors partly cancel."""
        ets, theta = self.ets, self.theta
        return Fit(
            "ETS + Theta",
            (ets.mean + theta.mean) / 2,
            (ets.standard_error + theta.standard_error) / 2,
            ets.is_seasonal | theta.is_seasonal,
            ets.converged & theta.converged,
        )

    @cached_property
    def ets(self) -> Fit:
        """The ETS models that suit each series, averaged by Akaike weights, and named after the likeliest."""
        terms, factors = self._terms, self._factors(favour_recent=False)
        has_terms, has_factors = terms.any(axis=1), (factors != 1).any(axis=1)
        everywhere, none = np.ones(len(terms), bool), np.zeros((len(terms), 1))
        is_seasonal = has_terms | has_factors
        kinds = [  # the error, the season, its indices, and the series that may have them
            ("A", "N", none, everywhere & ~is_seasonal),
            ("M", "N", none, self.may_multiply & ~is_seasonal),
            ("A", "A", terms, is_seasonal),
            ("M", "A", terms, self.may_multiply & is_seasonal),
            ("M", "M", factors, self.may_multiply & is_seasonal),
        ]
        names, criteria, means, variances, converged = [], [], [], [], []
        for error, season, indices, rows in kinds:
            for trend in TRENDS if rows.any() else ():
                form = Form(error == "M", *TRENDS[trend], season == "M")
                n_parameters = 3 + 2 * form.has_trend + form.is_damped + (season != "N")
                squares, mean, variance, has_converged, _ = self._fit(self.matrix, indices, form, rows)
                penalty = 2 * n_parameters * self.count / max(self.count - n_parameters - 1, 0.5)
                names.append(f"ETS({error},{trend},{season})")
                criteria.append(self.count * np.log(squares + 1e-20) + penalty)  # AICc
                means.append(mean)
                variances.append(variance * self._unbiasing(n_parameters - 1, is_seasonal))
                converged.append(has_converged)
        weights = np.exp((np.min(criteria, axis=0) - criteria) / 2)
        weights = (weights / weights.sum(axis=0))[:, :, None]
        mean = np.sum(weights * means, axis=0, where=weights > 0)
        variance = np.sum(weights * (variances + (means - mean) ** 2), axis=0, where=weights > 0)
        best = np.argmin(criteria, axis=0)
        return Fit(np.array(names)[best], mean, np.sqrt(variance), is_seasonal, np.choose(best, converged))

    @cached_property
    def theta(self) -> Fit:
        """Simple exponential smoothing of the seasonally adjusted series, drifting at half its linear trend."""
        count, ahead = self.count, np.arange(self.horizon)
        factors = self._factors(favour_recent=True)[:, self.positions]
        terms = self._indices(~self.may_multiply, multiplies=False, favour_recent=True)[:, self.positions]
        is_seasonal = (factors != 1).any(axis=1) | terms.any(axis=1)
        adjusted = np.ascontiguousarray((self.matrix - terms[:, :count]) / factors[:, :count])
        every_row, no_season = np.ones(len(adjusted), bool), np.zeros((len(adjusted), 1))
        _, level, variance, converged, alpha = self._fit(adjusted, no_season, Form(), every_row)
        mean = level + _slope(adjusted)[:, None] / 2 * (ahead + (1 - (1 - alpha) ** count) / alpha)
        standard_error = np.sqrt(variance * self._unbiasing(3, is_seasonal)) * factors[:, count:]
        return Fit("Theta", mean * factors[:, count:] + terms[:, count:], standard_error, is_seasonal, converged)

    @cached_property
    def intermittent(self) -> Fit:
        """TSB's rate of demand, spread over the season as past demand was."""
        size = np.abs(self.matrix).mean(axis=1, keepdims=True) + 1e-300
        weights = np.maximum(1 + self._terms / size, 0)[:, self.positions]
        rate, variance = np.zeros((2, len(weights)))
        smoothing.fit_tsb(self.matrix, np.ascontiguousarray(weights[:, : self.count]), rate, variance)
        mean = rate[:, None] * weights[:, self.count :]
        standard_error = np.broadcast_to(np.sqrt(variance)[:, None], mean.shape)
        return Fit("TSB", mean, standard_error, np.ptp(weights, axis=1) > 0)

    @cached_property
    def arima(self) -> Fit:
        """NaN for a series that is too short, or that cannot be fitted."""
        with extra("analytics"):
            from statsmodels.tsa.arima.model import ARIMA

        order, (p, d, q), season = self.options.order, self.options.seasonal_order, self.season
        is_seasonal = season > 1 and any((p, d, q)) and self.count >= max((1 + d) * season, MIN_ARIMA_LENGTH + season)
        seasonal = (p, d, q, season) if is_seasonal else (0, 0, 0, 0)
        mean, standard_error = np.full((2, len(self.matrix), self.horizon), np.nan)
        converged = np.ones(len(self.matrix), bool)
        is_long_enough = self.count >= max(MIN_ARIMA_LENGTH, sum(order) + is_seasonal * (p + d + q + d * season) + 1)
        for row, series in enumerate(self.matrix if is_long_enough else ()):
            center, spread = series.mean(), series.std() or 1  # the optimizer's tolerances suit standardized values
            with warnings.catch_warnings(record=True):  # whether the fit converged is reported in the result
                warnings.simplefilter("ignore")
                try:
                    fit = ARIMA((series - center) / spread, order=order, seasonal_order=seasonal).fit(cov_type="none")
                except np.linalg.LinAlgError:
                    continue
                ahead = fit.get_forecast(self.horizon)
                mean[row], standard_error[row] = center + spread * ahead.predicted_mean, spread * ahead.se_mean
            converged[row] = fit.mle_retvals["converged"]
        name = "ARIMA({},{},{})".format(*order) + f"({p},{d},{q})" * is_seasonal
        return Fit(name, mean, standard_error, is_seasonal, converged)

    @cached_property
    def _terms(self) -> Floats:
        return self._indices(np.ones(len(self.matrix), bool), multiplies=False, favour_recent=False)

    def _factors(self, *, favour_recent: bool) -> Floats:
        return self._indices(self.may_multiply, multiplies=True, favour_recent=favour_recent)

    def _indices(self, rows: Flags, *, multiplies: bool, favour_recent: bool) -> Floats:
        """The seasonal indices of some rows, and neutral ones for the rest. Shape (n_series, season)."""
        indices = np.full((len(self.matrix), self.season), float(multiplies))
        if self.season > 1 and rows.any():
            chosen = self.matrix[rows]
            indices[rows] = seasonal_indices(chosen, self.season, multiplies=multiplies, favour_recent=favour_recent)
        return indices

    def _unbiasing(self, n_parameters: int, is_seasonal: Flags) -> Floats:
        """What turns the variance of a fit's own errors into that of errors on new values. Shape (n_series, 1)."""
        fitted = n_parameters + is_seasonal[:, None] * (self.season - 1)
        ratio: Floats = (self.count + fitted) / np.maximum(self.count - fitted, 2)
        return ratio

    def _fit(
        self, matrix: Floats, indices: Floats, form: Form, rows: Flags
    ) -> tuple[Floats, Floats, Floats, Flags, Floats]:
        """One ETS model's sum of squares, forecasts, their variances, whether it converged, and alpha.

        The rows that it does not apply to have an infinite sum of squares.
        """
        start = matrix[:, : max(10, indices.shape[1])]
        seasonal = indices[:, np.arange(start.shape[1]) % indices.shape[1]]
        start = start / seasonal if form.season_multiplies else start - seasonal
        parameters = np.zeros((len(matrix), smoothing.N_PARAMETERS))
        parameters[:, smoothing.SLOPE] = slope = _slope(start) * form.has_trend
        parameters[:, smoothing.LEVEL] = start.mean(axis=1) - slope * (start.shape[1] + 1) / 2
        squares, converged = np.full(len(matrix), np.inf), np.ones(len(matrix), bool)
        mean, variance = np.zeros((2, len(matrix), self.horizon))
        smoothing.fit_ets(matrix, indices, form, rows, parameters, squares, converged, mean, variance)
        return squares, mean, variance, converged, parameters[:, [smoothing.ALPHA]]


def _slope(matrix: Floats) -> Floats:
    """Of each row's least squares line."""
    time = np.arange(matrix.shape[1]) - (matrix.shape[1] - 1) / 2
    slope: Floats = (matrix * time).sum(axis=1) / (time @ time)
    return slope
