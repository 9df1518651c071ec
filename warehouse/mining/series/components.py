"""Trend, seasons and residual, and what they say of a series."""

from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import fdtrc
from statsmodels.tsa.seasonal import STL, seasonal_decompose

from warehouse.mining.series.timeline import Floats, Timeline

if TYPE_CHECKING:
    from warehouse.mining.series.decompose import Decompose

SIGNIFICANCE = 0.001
PULL, REFITS = 3, 15  # outliers are pulled in to so many deviations, at most so many times
ROUNDING = 1e-9  # variation below this share of a series' size is rounding


def components(
    timeline: Timeline, seasons: list[int], options: "Decompose"
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The columns of a row per period, and of a row per series."""
    multiplicative = options.seasonality == "multiplicative"
    values = timeline.logarithms() if multiplicative else timeline.values
    trend, residual, score, average = np.full((4, len(values)), np.nan)
    seasonal = np.full((len(seasons), len(values)), np.nan)
    strength = np.full((2 + len(seasons), len(timeline)), np.nan)
    is_seasonal = np.full(len(timeline), None)
    for number, span in timeline.each():
        series = values[span]
        average[span] = _trailing_mean(timeline.values[span], options.window or seasons[0])
        if not (fitting := [season for season in seasons if 2 * season <= len(series)]):
            continue
        rounding = ROUNDING * np.abs(series).max() or ROUNDING
        trend[span], cycles = _resistant_split(series, fitting, options, rounding)
        seasonal[: len(fitting), span] = cycles
        residual[span] = rest = series - trend[span] - cycles.sum(axis=0)
        score[span] = rest / _deviation(rest, rounding)
        parts = np.vstack([trend[span], cycles.sum(axis=0), cycles])
        strength[: len(parts), number] = _strengths(parts, rest, rounding)
        is_seasonal[number] = any(
            _repeats(cycle + rest, season, rounding) for cycle, season in zip(cycles, fitting, strict=True)
        )

    parts_by_name = {"trend": trend, "seasonal": np.nansum(seasonal, axis=0) + 0 * trend}
    strengths = {"trend_strength": strength[0], "seasonal_strength": strength[1]}
    for index, season in enumerate(seasons if len(seasons) > 1 else []):
        parts_by_name[f"seasonal_{season}"] = seasonal[index]
        strengths[f"seasonal_strength_{season}"] = strength[2 + index]
    parts_by_name["residual"] = residual
    numbers, steps = timeline.locate(np.arange(len(values)))
    invented = timeline.filled & (options.missing != "zero")
    points = {
        "series": numbers,
        "time": steps,
        "value": timeline.values,
        **{name: np.exp(part) if multiplicative else part for name, part in parts_by_name.items()},
        "moving_average": average,
        "score": score,
        "is_anomaly": (np.abs(score) >= options.threshold) & ~invented,
        "is_filled": timeline.filled,
    }
    summary = {"series": np.arange(len(timeline)), "periods": timeline.lengths, **strengths}
    return points, {
        **summary,
        "is_seasonal": np.ma.array(is_seasonal.astype(bool), mask=np.isnan(strength[0])),
    }


def stl_settings(season: int, rank: int) -> dict[str, int]:
    """MSTL's windows. Each smoother is fitted at every tenth of its window, as STL's authors advise."""
    seasonal = 11 + 4 * rank
    trend = ceil(1.5 * season / (1 - 1.5 / seasonal)) | 1
    low_pass = (season + 1) | 1
    windows = {"seasonal": seasonal, "trend": trend, "low_pass": low_pass}
    jumps = {f"{name}_jump": ceil(window / 10) for name, window in windows.items()}
    return {"period": season, "seasonal_deg": 0, **windows, **jumps}


def _resistant_split(
    series: Floats, seasons: list[int], options: "Decompose", rounding: float
) -> tuple[Floats, Floats]:
    """Pulls outliers in towards the fit, and fits again until they settle: Huber's method.

    STL's own weights flag ordinary noise, and give way altogether around a large spike.
    """
    tamed = series
    for _ in range(REFITS if options.robust else 1):
        trend, cycles = _split(tamed, seasons, options)
        residual = series - trend - cycles.sum(axis=0)
        deviation = _deviation(residual, rounding)
        before, tamed = tamed, series - residual + np.clip(residual, -PULL * deviation, PULL * deviation)
        if np.abs(tamed - before).max() < deviation / 2:
            break
    return trend, cycles


def _split(series: Floats, seasons: list[int], options: "Decompose") -> tuple[Floats, Floats]:
    """The trend, and a row per season. Each season is fitted to what the others leave."""
    cycles = np.zeros((len(seasons), len(series)))
    for _ in range(1 if len(seasons) == 1 else 2):
        for rank, season in enumerate(seasons):
            rest = series - cycles.sum(axis=0) + cycles[rank]
            if options.algorithm == "stl":
                fit = STL(rest, **stl_settings(season, rank)).fit(inner_iter=2)
            else:
                fit = seasonal_decompose(rest, period=season, extrapolate_trend=season - 1)
            cycles[rank] = fit.seasonal
    return fit.trend, cycles


def _trailing_mean(series: Floats, window: int) -> Floats:
    sums = np.concatenate([[0], np.cumsum(series - series[0])])
    means = np.full(len(series), np.nan)
    means[window - 1 :] = series[0] + (sums[window:] - sums[:-window]) / window
    return means


def _deviation(residual: Floats, rounding: float) -> float:
    """A robust standard deviation, from the size that nine in ten residuals stay within.

    The median would not do: where most periods are zero, so are most residuals.
    """
    sizes = np.abs(residual)
    ninth = int(0.9 * (len(sizes) - 1))
    by_quantile, by_mean = np.partition(sizes, ninth)[ninth] / 1.645, sizes.mean() / 0.798
    return float(max(by_quantile if by_quantile > by_mean / 100 else by_mean, rounding))


def _strengths(parts: Floats, residual: Floats, rounding: float) -> Floats:
    """For each part, the share of its variance with the residual that is its own."""
    together = (parts + residual).var(axis=1)
    shares = 1 - residual.var() / np.maximum(together, rounding**2)
    return np.where(together > rounding**2, np.maximum(shares, 0), 0)


def _repeats(detrended: Floats, season: int, rounding: float) -> bool:
    """Whether the positions in the cycle differ in their means by more than chance: an F test."""
    centered, phase = detrended - detrended.mean(), np.arange(len(detrended)) % season
    between = (np.bincount(phase, centered) ** 2 / np.bincount(phase)).sum()
    within = max(centered @ centered - between, len(centered) * rounding**2)
    free = season - 1, len(centered) - season
    return bool(fdtrc(*free, between / free[0] / (within / free[1])) < SIGNIFICANCE)
