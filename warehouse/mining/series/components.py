"""The results of `decompose`: components, anomaly scores, and the strength of trend and seasonality.

Matrices have shape (n_series, n_periods).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtrc

from warehouse.engine.arrays import Floats
from warehouse.mining.series.mstl import mstl, robust_mstl, robust_std
from warehouse.mining.series.options import Decompose
from warehouse.mining.series.timeline import Timeline

SIGNIFICANCE = 0.001
RELATIVE_TOLERANCE = 1e-12  # variation below this share of a series' magnitude is rounding error


def components(timeline: Timeline, seasons: list[int], options: Decompose) -> tuple[dict[str, Any], dict[str, Any]]:
    """The columns of the per-period result and of the per-series result. NaN where a series is too short."""
    multiplicative = options.seasonality == "multiplicative"
    if multiplicative:
        timeline.require_positive()
    values = np.log(timeline.values) if multiplicative else timeline.values
    suffixes = [f"_{season}" for season in seasons] if len(seasons) > 1 else []
    part_names = ["trend", "seasonal", *(f"seasonal{suffix}" for suffix in suffixes), "residual"]
    strength_names = ["trend_strength", *(f"seasonal_strength{suffix}" for suffix in ["", *suffixes])]
    parts = np.full((len(part_names), len(values)), np.nan)
    average, score = np.full((2, len(values)), np.nan)
    strengths = np.full((len(strength_names), len(timeline)), np.nan)
    is_seasonal = np.ma.masked_all(len(timeline), bool)

    for numbers, positions in timeline.equal_length_batches():
        matrix = values[positions].reshape(len(numbers), -1)
        original = timeline.values[positions].reshape(matrix.shape)
        average[positions] = _trailing_means(original, options.window or seasons[0]).ravel()
        if not (usable_seasons := [season for season in seasons if 2 * season <= matrix.shape[1]]):
            continue
        tolerance = np.maximum(RELATIVE_TOLERANCE * np.abs(matrix).max(axis=1), 1e-150)
        min_std = np.maximum(_intermittent_std(matrix), tolerance)
        trend, *seasonals = np.stack(
            [
                robust_mstl(row, usable_seasons, options.algorithm, floor)
                if options.robust
                else mstl(row, usable_seasons, options.algorithm)
                for row, floor in zip(matrix, min_std, strict=True)
            ],
            axis=1,
        )
        seasonal = np.sum(seasonals, axis=0)
        residual = matrix - trend - seasonal
        for index, part in enumerate([trend, seasonal, *seasonals[: len(suffixes)]]):
            parts[index, positions], strengths[index, numbers] = part.ravel(), _strengths(part, residual, tolerance)
        parts[-1, positions] = residual.ravel()
        score[positions] = (residual / np.maximum(robust_std(residual), min_std)[:, None]).ravel()
        tests = [
            _is_seasonal(cycle + residual, season, tolerance)
            for cycle, season in zip(seasonals, usable_seasons, strict=True)
        ]
        is_seasonal[numbers] = np.any(tests, axis=0)

    series, steps = timeline.locate_all()
    is_imputed = timeline.filled & (options.missing != "zero")
    points = {
        "series": series,
        "time": steps,
        "value": timeline.values,
        **dict(zip(part_names, np.exp(parts) if multiplicative else parts, strict=True)),
        "moving_average": average,
        "score": score,
        "is_anomaly": (np.abs(score) >= options.min_score) & ~is_imputed,
        "is_filled": timeline.filled,
    }
    return points, {
        "series": np.arange(len(timeline)),
        "periods": timeline.lengths,
        **dict(zip(strength_names, strengths, strict=True)),
        "is_seasonal": is_seasonal,
    }


def _trailing_means(matrix: Floats, window: int) -> Floats:
    first = matrix[:, :1]
    sums = np.pad(np.cumsum(matrix - first, axis=1), ((0, 0), (1, 0)))
    means = np.full(matrix.shape, np.nan)
    means[:, window - 1 :] = first + (sums[:, window:] - sums[:, :-window]) / window
    return means


def _intermittent_std(matrix: Floats) -> Floats:
    """The standard deviation of series that are 80% at their minimum, whose robust one is 0. For others, 0."""
    is_intermittent = (matrix == matrix.min(axis=1, keepdims=True)).mean(axis=1) >= 0.8
    deviations = np.zeros(len(matrix))
    deviations[is_intermittent] = matrix[is_intermittent].std(axis=1)
    return deviations


def _strengths(part: Floats, residual: Floats, tolerance: Floats) -> Floats:
    """The strength of a component: max(0, 1 - var(residual) / var(component + residual))."""
    total_variance = (part + residual).var(axis=1)
    shares = 1 - residual.var(axis=1) / np.maximum(total_variance, tolerance**2)
    return np.where(total_variance > tolerance**2, np.maximum(shares, 0), 0)


def _is_seasonal(detrended: Floats, season: int, tolerance: Floats) -> NDArray[np.bool_]:
    """One-way ANOVA: whether the means at the positions of the seasonal cycle differ significantly."""
    count = detrended.shape[1]
    centered = detrended - detrended.mean(axis=1, keepdims=True)
    sums = np.pad(centered, ((0, 0), (0, -count % season))).reshape(len(centered), -1, season).sum(axis=1)
    between = (sums**2 / np.bincount(np.arange(count) % season)).sum(axis=1)
    within = np.maximum((centered**2).sum(axis=1) - between, count * tolerance**2)
    f_statistic = between / (season - 1) / (within / (count - season))
    p_values: Floats = fdtrc(season - 1, count - season, f_statistic)
    return p_values < SIGNIFICANCE
