"""What a history shows of its season: the seasonal indices, and the positions at which nothing ever happens.

Matrices have shape (n_series, n_periods). A *position* is a period's place in the cycle, such as its weekday.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtrc

from warehouse.engine.arrays import Flags, Floats

SEASON_SIGNIFICANCE = 0.1  # lenient, since weak indices are shrunk anyway
CLOSED_SIGNIFICANCE = 0.01
RECENT_CYCLES = 8  # enough to show that opening days have changed
MIN_FACTOR = 0.01  # so that values can be divided by it
TINY = 1e-300


def min_length(season: int) -> int:
    """The periods needed to tell a season from trend and noise: a cycle, and a third of it again."""
    return season + max(season // 3, 3)


def seasonal_indices(matrix: Floats, season: int, *, multiplies: bool, favour_recent: bool = False) -> Floats:
    """Classical decomposition's indices, shrunk by the James-Stein rule. Shape (n_series, season).

    They are neutral for a series in which an F test finds no season.
    """
    count, trend = matrix.shape[1], _trend(matrix, season)
    detrended = matrix / np.maximum(trend, matrix.min(axis=1, keepdims=True)) if multiplies else matrix - trend
    decay = max(0.8, 1 - 4 * season / count) if favour_recent else 1.0  # of the weight, from one cycle to the next
    weights = decay ** (np.arange(count)[None, ::-1] // season)
    totals = _sum_by_position(weights, season)
    means = _sum_by_position(detrended * weights, season) / totals
    means -= means.mean(axis=1, keepdims=True)

    noise, is_seasonal = _analysis_of_variance(detrended, season)
    sampling_variance = noise * np.mean(_sum_by_position(weights**2, season) / totals**2)
    shrinkage = np.maximum(1 - sampling_variance / (means.var(axis=1, ddof=1) + TINY), 0) * is_seasonal
    indices: Floats = means * shrinkage[:, None]
    return np.maximum(1 + indices, MIN_FACTOR) if multiplies else indices


def closed_positions(matrix: Floats, season: int) -> Flags:
    """The positions that are always 0, or have been of late, too often for chance. Shape (n_series, season)."""
    closed = np.zeros((len(matrix), season), bool)
    if matrix.shape[1] >= 2 * season > 2 and not matrix.all():
        for start in {0, max(matrix.shape[1] - RECENT_CYCLES * season, 0)}:
            is_counted = np.arange(matrix.shape[1])[None] >= start
            cycles, active = _sum_by_position(is_counted, season), _sum_by_position((matrix != 0) & is_counted, season)
            activity = active.sum(axis=1) / ((cycles * (active > 0)).sum(axis=1) + 1)  # at the other positions
            closed |= (active == 0) & ((1 - activity[:, None]) ** cycles < CLOSED_SIGNIFICANCE / season)
    return closed


def _trend(matrix: Floats, season: int) -> Floats:
    """The centred moving average of one cycle, continued to both ends in straight lines."""
    sums = np.cumsum(np.hstack([np.zeros((len(matrix), 1)), matrix]), axis=1)
    means = (sums[:, season:] - sums[:, :-season]) / season
    span, steps = min(season, means.shape[1] - 1), np.arange(1, season // 2 + 1)
    before = means[:, :1] + (means[:, :1] - means[:, [span]]) / span * steps[::-1]
    after = means[:, -1:] + (means[:, -1:] - means[:, [-1 - span]]) / span * steps
    means = np.hstack([before, means, after])
    return means if season % 2 else (means[:, 1:] + means[:, :-1]) / 2


def _analysis_of_variance(detrended: Floats, season: int) -> tuple[Floats, Flags]:
    """The variance within positions, and whether their means differ significantly."""
    count = detrended.shape[1]
    positions, centered = np.arange(count) % season, detrended - detrended.mean(axis=1, keepdims=True)
    means = (_sum_by_position(centered, season) / np.bincount(positions))[:, positions]
    freedom = count - season - max(count / season - 1, 1)  # the trend takes a degree for each cycle
    within = ((centered - means) ** 2).sum(axis=1) / freedom
    between = (means**2).sum(axis=1) / (season - 1)
    return within, fdtrc(season - 1, freedom, between / (within + 1e-24)) < SEASON_SIGNIFICANCE


def _sum_by_position(matrix: NDArray[Any], season: int) -> Floats:
    padded = np.hstack([matrix, np.zeros((len(matrix), -matrix.shape[1] % season))])
    sums: Floats = padded.reshape(len(matrix), -1, season).sum(axis=1)
    return sums
