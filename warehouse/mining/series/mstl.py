"""MSTL: seasonal-trend decomposition with multiple seasons (Bandara, Hyndman and Bergmeir, 2021).

Each season is fitted by statsmodels. Its own `MSTL` class, which is the same loop, passes one set of `*_jump` values to
all seasons, and so took 0.21 s on a year of hours, against 0.07 s. It also drops a season of which the series has
exactly two cycles, such as 12 in 24 months, and it cannot fit by moving averages.
"""

from math import ceil

import numpy as np
from statsmodels.tsa.seasonal import STL, seasonal_decompose

from warehouse.engine.arrays import Floats

CLIP_AT = 3  # outliers are winsorized at this many standard deviations
MAX_REFITS = 30


def _stl_settings(season: int, rank: int) -> dict[str, int]:
    """STL's settings for the `rank`-th shortest season. As in R, LOESS is evaluated every tenth of a window."""
    seasonal = 11 + 4 * rank
    trend = ceil(1.5 * season / (1 - 1.5 / seasonal)) | 1
    low_pass = (season + 1) | 1
    windows = {"seasonal": seasonal, "trend": trend, "low_pass": low_pass}
    jumps = {f"{name}_jump": ceil(window / 10) for name, window in windows.items()}
    return {"period": season, "seasonal_deg": 0, **windows, **jumps}


def mstl(series: Floats, seasons: list[int], algorithm: str) -> Floats:
    """The trend, then each seasonal component. Shape (1 + n_seasons, n_periods)."""
    parts, deseasonalized = np.zeros((1 + len(seasons), len(series))), series
    for _ in range(1 if len(seasons) == 1 else 2):
        for rank, season in enumerate(seasons):
            deseasonalized = deseasonalized + parts[1 + rank]
            if algorithm == "stl":
                fit = STL(deseasonalized, **_stl_settings(season, rank)).fit(inner_iter=2)
            else:
                fit = seasonal_decompose(deseasonalized, period=season, extrapolate_trend=season - 1)
            parts[0], parts[1 + rank] = fit.trend, fit.seasonal
            deseasonalized = deseasonalized - fit.seasonal
    return parts


def robust_mstl(series: Floats, seasons: list[int], algorithm: str, min_std: float) -> Floats:
    """Like `mstl`, but winsorizes the residuals and refits until they converge, as in Huber's M-estimator.

    STL's own robustness weights make ordinary noise score as anomalies, and break down around a large spike.
    """
    winsorized = series
    for _ in range(MAX_REFITS):
        parts = mstl(winsorized, seasons, algorithm)
        fit = parts.sum(axis=0)
        residual = series - fit
        std = max(float(robust_std(residual)), min_std)
        # Clip only the largest first: a spike distorts the fit, which inflates its neighbours' residuals.
        is_outlier = np.abs(residual) > max(CLIP_AT * std, 0.6 * np.abs(winsorized - fit).max())
        previous, winsorized = winsorized, np.where(is_outlier, fit + np.copysign(CLIP_AT * std, residual), series)
        if np.abs(winsorized - previous).max() < std / 2:
            break
    return parts


def robust_std(residuals: Floats) -> Floats:
    """A robust standard deviation along the last axis, from the 90th percentile of absolute residuals.

    The median absolute deviation fails on intermittent series: where most values are zero, it is zero.
    """
    index = int(0.9 * (residuals.shape[-1] - 1))
    percentile: Floats = np.partition(np.abs(residuals), index)[..., index]
    return percentile / 1.645  # that percentile for a standard normal
