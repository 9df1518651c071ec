"""Takes the effects of regressors and of longer seasons out of series, and puts them back into forecasts.

This is dynamic harmonic regression. A longer season is a sum of sines and cosines, and the errors follow simple
exponential smoothing, so that a level that wanders is not mistaken for an effect.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from warehouse.engine.arrays import Flags, Floats, Integers
from warehouse.mining.series.seasons import CLOSED_SIGNIFICANCE, min_length
from warehouse.mining.series.smoothing import innovations

ALPHAS = (0.0, 0.03, 0.1, 0.25, 0.55, 1.0)  # the smoothing rates that are tried
DAYS_IN_YEAR = 365.25
MAX_HARMONICS = 84  # every hour of a week
MAX_YEARLY_HARMONICS = 26  # down to a fortnight: single days are for regressors
PENALTY = 3  # for each coefficient, against AIC's 2, which too often finds a season in noise
RIDGE = 1e-6  # makes a regressor that adds nothing, such as a constant, get no effect
MIN_SQUARED_T = 4  # below which a regressor has no effect
LOG_SHIFT = 0.01  # as a share of the mean, where there are zeros


class Design(NamedTuple):
    """The terms of a regression: a baseline of season and trend, then the regressors, then the harmonics."""

    terms: Floats  # (n_terms, n_steps)
    first_regressor: int
    first_harmonic: int


@dataclass(frozen=True)
class Effects:
    rest: Floats  # (n_series, n_periods): the past without them
    factors: Floats  # (n_series, horizon): a forecast of the rest is multiplied by these,
    terms: Floats  # and then these are added
    has_seasons: Flags  # (n_series,): whether the longer seasons were found

    def added_to(self, bands: Floats) -> Floats:
        return bands * self.factors[:, None] + self.terms[:, None]


def fit_effects(
    matrix: Floats, steps: Integers, regressors: Floats, season: int, longer: Sequence[int], may_multiply: bool
) -> Effects:
    """Effects add to a series or, if it is never negative and that fits better, multiply it.

    `steps` are the times of the past and future periods, and `regressors` (n_series, n_regressors, n_steps) has the
    values at them. `season` is the one that the models handle. It is only allowed for.
    """
    shape, count = (len(matrix), len(steps)), matrix.shape[1]
    factors, terms, has_seasons = np.ones(shape), np.zeros(shape), np.zeros(len(matrix), bool)
    is_closed = _closures(matrix, regressors)
    matrix = _filled(matrix, is_closed[:, :count], season)
    if longer or regressors.size:
        season = season if count >= min_length(season) + regressors.shape[1] else 1
        time = np.arange(len(steps))
        baseline = np.vstack([time % season == np.arange(season)[:, None], time / count])
        harmonics = _harmonics(steps, longer)[: count // 6 * 2]
        for rows in equal_rows(regressors):  # series with the same holidays, say, share the work
            own = _standardized(regressors[rows[0]], count)
            design = Design(np.vstack([baseline, own, harmonics]), len(baseline), len(baseline) + len(own))
            factors[rows], terms[rows], has_seasons[rows] = _fit_either_way(matrix[rows], design, may_multiply)
    rest, is_open = (matrix - terms[:, :count]) / factors[:, :count], ~is_closed[:, count:]
    return Effects(rest, factors[:, count:] * is_open, terms[:, count:] * is_open, has_seasons)


def equal_rows(array: Floats | Flags) -> list[Integers]:
    """The row numbers, grouped by the rows' contents."""
    groups: dict[bytes, list[int]] = {}
    for number, row in enumerate(array):
        groups.setdefault(row.tobytes(), []).append(number)
    return [np.array(numbers) for numbers in groups.values()]


def _closures(matrix: Floats, regressors: Floats) -> Flags:
    """The periods of a flag under which a series was always 0, beyond chance, as on a shop's holidays."""
    is_flag = ((regressors == 0) | (regressors == 1))[..., : matrix.shape[1]].all(axis=2)
    is_set, is_active = regressors == 1, matrix[:, None] != 0
    was_set = is_set[..., : matrix.shape[1]]
    activity = is_active.sum(axis=2) / ((~was_set).sum(axis=2) + 1)
    is_chance = np.maximum(1 - activity, 0) ** was_set.sum(axis=2) >= CLOSED_SIGNIFICANCE
    closes = is_flag & ~(was_set & is_active).any(axis=2) & ~is_chance
    closures: Flags = (is_set & closes[..., None]).any(axis=1)
    return closures


def _filled(matrix: Floats, is_closed: Flags, season: int) -> Floats:
    """Closed periods get the value of the nearest open one at their position in the season, or else the mean."""
    matrix = matrix.copy()
    for row, step in np.argwhere(is_closed):
        alike = np.arange(step % season, matrix.shape[1], season)
        alike = alike[~is_closed[row, alike]]
        matrix[row, step] = matrix[row, alike[np.abs(alike - step).argmin()]] if len(alike) else matrix[row].mean()
    return matrix


def _standardized(regressors: Floats, count: int) -> Floats:
    """By their past. One that was constant becomes 0."""
    past = regressors[:, :count]
    spread = np.where(np.ptp(past, axis=1) > 0, past.std(axis=1), np.inf)
    standardized: Floats = (regressors - past.mean(axis=1, keepdims=True)) / spread[:, None]
    return standardized


def _harmonics(steps: Integers, seasons: Sequence[int]) -> Floats:
    """Pairs of a sine and a cosine, the slowest of each season first. Shape (2 * n_harmonics, n_steps)."""
    frequencies = [
        order / (DAYS_IN_YEAR if season == 365 else season)
        for order in range(1, MAX_HARMONICS + 1)
        for season in seasons
        if order <= (MAX_YEARLY_HARMONICS if season == 365 else season // 2)
    ]
    angles = 2 * np.pi * np.outer(frequencies, steps)
    return np.stack([np.sin(angles), np.cos(angles)], axis=1).reshape(-1, len(steps))


def _fit_either_way(matrix: Floats, design: Design, may_multiply: bool) -> tuple[Floats, Floats, Flags]:
    """Regresses the values and their logarithms. Of the better fit: its factors, its terms, and if it has harmonics."""
    can_log = (matrix.min(axis=1) >= 0) & matrix.any(axis=1) & may_multiply
    shift = LOG_SHIFT * matrix.mean(axis=1, keepdims=True) * ~matrix.all(axis=1, keepdims=True)
    logs = np.log(np.where(can_log[:, None], matrix + shift, 1))
    effects, errors, sizes = (np.split(each, 2) for each in _regress(np.vstack([matrix, logs]), design))
    errors[1] = (matrix + shift) * -np.expm1(-errors[1])  # in the values' own units
    of_sums, of_products = _criterion(np.square(errors).sum(axis=2), matrix.shape[1], np.array(sizes))
    multiplies = can_log & (of_products < of_sums)
    factors = np.exp(effects[1] * multiplies[:, None])
    terms = np.where(multiplies[:, None], shift * (factors - 1), effects[0])
    return factors, terms, np.choose(multiplies, sizes) > design.first_harmonic


def _regress(matrix: Floats, design: Design) -> tuple[Floats, Floats, Integers]:
    """Each row's effects, one-step errors and number of terms, at its best alpha and number of harmonics.

    One Cholesky factor serves every number of harmonics, since those models are nested.
    """
    count, terms = matrix.shape[1], np.arange(len(design.terms))
    past, centered = np.ascontiguousarray(design.terms[:, :count]), matrix - matrix.mean(axis=1, keepdims=True)
    sizes = np.arange(design.first_harmonic, len(terms) + 1, 2)
    ridge = np.diag(np.where(terms < design.first_regressor, RIDGE**2, RIDGE) * count)
    least, best_sizes = np.full(len(matrix), np.inf), np.zeros(len(matrix), int)
    own = slice(design.first_regressor, design.first_harmonic)
    coefficients, errors = np.zeros((len(matrix), len(terms))), np.zeros(matrix.shape)
    for alpha in ALPHAS:
        inputs, outputs = innovations(past, alpha), innovations(centered, alpha)
        inverse = np.linalg.inv(np.linalg.cholesky(inputs @ inputs.T + ridge))
        projections, total = outputs @ inputs.T @ inverse.T, (outputs**2).sum(axis=1, keepdims=True)
        squares = np.maximum(total - np.cumsum(projections**2, axis=1)[:, sizes - 1], 1e-9 * total)  # not by rounding
        criteria = _criterion(squares, count, sizes)
        better = criteria.min(axis=1) < least
        least[better], best_sizes[better] = criteria.min(axis=1)[better], sizes[criteria.argmin(axis=1)[better]]
        coefficients[better] = (projections * (terms < best_sizes[:, None]))[better] @ inverse
        errors[better] = outputs[better] - coefficients[better] @ inputs
        coefficients[better, own] *= _shrinkage(coefficients[better, own], inputs[own], errors[better])
    return coefficients[:, design.first_regressor :] @ design.terms[design.first_regressor :], errors, best_sizes


def _shrinkage(coefficients: Floats, regressors: Floats, errors: Floats) -> Floats:
    """Near 1 for a clear effect, and 0 for one that noise could have given, as on a holiday that was seen once."""
    squared_t = coefficients**2 * (regressors**2).sum(axis=1) / (np.mean(errors**2, axis=1, keepdims=True) + 1e-30)
    rarity = (regressors**4).sum(axis=1) / ((regressors**2).sum(axis=1) ** 2 + 1e-30)  # 1 / n, for a flag set n times
    needed = MIN_SQUARED_T * (1 + 2 * rarity)  # since a few values of noise are far from normal
    factors: Floats = 1 - (needed / np.maximum(squared_t, needed)) ** 2
    return factors


def _criterion(squares: Floats, count: int, sizes: Integers) -> Floats:
    """Like AICc: the lower the better."""
    penalty = PENALTY * sizes * count / np.maximum(count - sizes - 1, 1)
    criterion: Floats = count * np.log(squares + 1e-30) + penalty
    return criterion
