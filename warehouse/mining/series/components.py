"""Trend, seasons and residual, and what they say of a series. Matrices have a row per series."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtrc

from warehouse.mining.series.splitting import deviation, robust_split, split
from warehouse.mining.series.timeline import Floats, Timeline

if TYPE_CHECKING:
    from warehouse.mining.series.decompose import Decompose

SIGNIFICANCE = 0.001
ROUNDING = 1e-12  # variation below this share of a series' size is rounding


def components(timeline: Timeline, seasons: list[int], options: "Decompose") -> tuple[dict[str, Any], dict[str, Any]]:
    """The columns of a row per period, and of a row per series. What a series is too short for is NaN."""
    multiplicative = options.seasonality == "multiplicative"
    values = timeline.logarithms() if multiplicative else timeline.values
    suffixes = [f"_{season}" for season in seasons] if len(seasons) > 1 else []
    part_names = ["trend", "seasonal", *(f"seasonal{suffix}" for suffix in suffixes), "residual"]
    strength_names = ["trend_strength", *(f"seasonal_strength{suffix}" for suffix in ["", *suffixes])]
    parts = np.full((len(part_names), len(values)), np.nan)
    average, score = np.full((2, len(values)), np.nan)
    strengths = np.full((len(strength_names), len(timeline)), np.nan)
    is_seasonal = np.ma.masked_all(len(timeline), bool)

    for numbers, span in timeline.batches():
        matrix = values[span].reshape(len(numbers), -1)
        unlogged = timeline.values[span].reshape(matrix.shape)
        average[span] = _trailing_means(unlogged, options.window or seasons[0]).ravel()
        if not (fitting := [season for season in seasons if 2 * season <= matrix.shape[1]]):
            continue
        rounding = np.maximum(ROUNDING * np.abs(matrix).max(axis=1), 1e-150)
        least = np.maximum(_sparse_deviations(matrix), rounding)
        trend, *cycles = np.stack(
            [
                robust_split(row, fitting, options.algorithm, floor)
                if options.robust
                else split(row, fitting, options.algorithm)
                for row, floor in zip(matrix, least, strict=True)
            ],
            axis=1,
        )
        seasonal = np.sum(cycles, axis=0)
        residual = matrix - trend - seasonal
        for index, part in enumerate([trend, seasonal, *cycles[: len(suffixes)]]):
            parts[index, span], strengths[index, numbers] = part.ravel(), _strengths(part, residual, rounding)
        parts[-1, span] = residual.ravel()
        score[span] = (residual / np.maximum(deviation(residual), least)[:, None]).ravel()
        tests = [_repeats(cycle + residual, season, rounding) for cycle, season in zip(cycles, fitting, strict=True)]
        is_seasonal[numbers] = np.any(tests, axis=0)

    series, steps = timeline.everywhere()
    invented = timeline.filled & (options.missing != "zero")
    points = {
        "series": series,
        "time": steps,
        "value": timeline.values,
        **dict(zip(part_names, np.exp(parts) if multiplicative else parts, strict=True)),
        "moving_average": average,
        "score": score,
        "is_anomaly": (np.abs(score) >= options.min_score) & ~invented,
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


def _sparse_deviations(matrix: Floats) -> Floats:
    """Where four periods in five sit at the minimum, a robust deviation is 0: the plain one stands in."""
    sparse = (matrix == matrix.min(axis=1, keepdims=True)).mean(axis=1) >= 0.8
    deviations = np.zeros(len(matrix))
    deviations[sparse] = matrix[sparse].std(axis=1)
    return deviations


def _strengths(part: Floats, residual: Floats, rounding: Floats) -> Floats:
    """The share of the variance of a part and the residual together that is the part's."""
    together = (part + residual).var(axis=1)
    shares = 1 - residual.var(axis=1) / np.maximum(together, rounding**2)
    return np.where(together > rounding**2, np.maximum(shares, 0), 0)


def _repeats(detrended: Floats, season: int, rounding: Floats) -> NDArray[np.bool_]:
    """Whether the positions in the cycle differ in their means by more than chance: an F test."""
    count = detrended.shape[1]
    centered = detrended - detrended.mean(axis=1, keepdims=True)
    sums = np.pad(centered, ((0, 0), (0, -count % season))).reshape(len(centered), -1, season).sum(axis=1)
    between = (sums**2 / np.bincount(np.arange(count) % season)).sum(axis=1)
    within = np.maximum((centered**2).sum(axis=1) - between, count * rounding**2)
    ratio = between / (season - 1) / (within / (count - season))
    p_values: Floats = fdtrc(season - 1, count - season, ratio)
    return p_values < SIGNIFICANCE
