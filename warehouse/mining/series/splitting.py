"""One series into a trend and its seasons."""

from math import ceil

import numpy as np
from statsmodels.tsa.seasonal import STL, seasonal_decompose

from warehouse.mining.series.timeline import Floats

PULL, REFITS = 3, 30  # outliers are pulled in to so many deviations, in at most so many fits


def stl_settings(season: int, rank: int) -> dict[str, int]:
    """MSTL's windows. Each smoother is fitted at every tenth of its window, as in R."""
    seasonal = 11 + 4 * rank
    trend = ceil(1.5 * season / (1 - 1.5 / seasonal)) | 1
    low_pass = (season + 1) | 1
    windows = {"seasonal": seasonal, "trend": trend, "low_pass": low_pass}
    jumps = {f"{name}_jump": ceil(window / 10) for name, window in windows.items()}
    return {"period": season, "seasonal_deg": 0, **windows, **jumps}


def split(series: Floats, seasons: list[int], algorithm: str) -> Floats:
    """A row for the trend, then one per season. Each season is fitted to what the others leave."""
    parts, rest = np.zeros((1 + len(seasons), len(series))), series
    for _ in range(1 if len(seasons) == 1 else 2):
        for rank, season in enumerate(seasons):
            rest = rest + parts[1 + rank]
            if algorithm == "stl":
                fit = STL(rest, **stl_settings(season, rank)).fit(inner_iter=2)
            else:
                fit = seasonal_decompose(rest, period=season, extrapolate_trend=season - 1)
            parts[0], parts[1 + rank] = fit.trend, fit.seasonal
            rest = rest - fit.seasonal
    return parts


def robust_split(series: Floats, seasons: list[int], algorithm: str, least_deviation: float) -> Floats:
    """Pulls outliers in towards the fit, and fits again until they settle: Huber's method.

    STL's own robustness weights make ordinary noise look wild, and give way around a large spike.
    """
    tamed = series
    for _ in range(REFITS):
        parts = split(tamed, seasons, algorithm)
        fit = parts.sum(axis=0)
        residual = series - fit
        spread = max(float(deviation(residual)), least_deviation)
        # The worst go first: what lies near a spike only seems far off while the spike bends the fit.
        wild = np.abs(residual) > max(PULL * spread, 0.6 * np.abs(tamed - fit).max())
        before, tamed = tamed, np.where(wild, fit + np.copysign(PULL * spread, residual), series)
        if np.abs(tamed - before).max() < spread / 2:
            break
    return parts


def deviation(residuals: Floats) -> Floats:
    """A robust standard deviation along the last axis, from the size that nine in ten stay within.

    The median would not do: where most periods are zero, so are most residuals.
    """
    ninth = int(0.9 * (residuals.shape[-1] - 1))
    sizes: Floats = np.partition(np.abs(residuals), ninth)[..., ninth]
    return sizes / 1.645
