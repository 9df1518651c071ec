"""Squared Euclidean and dynamic time warping (DTW) distances between normalized windows.

DTW uses a Sakoe-Chiba band, the LB_Keogh lower bound and early abandoning, as in the UCR suite (Rakthanmanon et al.,
"Searching and Mining Trillions of Time Series Subsequences under Dynamic Time Warping", 2012).
"""

import numpy as np

from warehouse.engine.arrays import Floats, Integers
from warehouse.engine.compiled import kernel

ZSCORE, MINMAX, NONE = range(3)
SCALES = {"zscore": ZSCORE, "minmax": MINMAX, "none": NONE}
CONSTANT_TOLERANCE = 1e-15  # a window is constant if its spread is below this share of its level
FASTMATH = {"reassoc", "contract", "nsz"}  # lets sums be vectorized, but keeps infinity meaningful


@kernel(fastmath=FASTMATH)
def _normalize(window: Floats, scale: int, out: Floats) -> None:
    """Writes the normalized window to `out`. A constant window becomes zeros."""
    count, first = len(window), window[0] if scale != NONE else 0.0
    for i in range(count):
        out[i] = window[i] - first
    if scale == NONE:
        return
    center = spread = 0.0
    if scale == ZSCORE:
        for i in range(count):
            center += out[i]
        center /= count
        for i in range(count):
            spread += (out[i] - center) * (out[i] - center)
        spread = np.sqrt(spread / count)
    else:
        for i in range(count):
            center = out[i] if out[i] < center else center
            spread = out[i] if out[i] > spread else spread
        spread -= center
    factor = 1 / spread if spread > CONSTANT_TOLERANCE * abs(first) else 0.0
    for i in range(count):
        out[i] = (out[i] - center) * factor


@kernel()
def _normalize_rows(rows: Floats, scale: int, out: Floats) -> None:
    for row in range(len(rows)):
        _normalize(rows[row], scale, out[row])


@kernel(fastmath=FASTMATH)
def _envelope_distances(
    values: Floats, starts: Integers, scale: int, low: Floats, high: Floats, window: Floats, out: Floats
) -> None:
    """The squared distance from the window at each of `starts` to the envelope between `low` and `high`.

    With the query as both limits this is the Euclidean distance. With the query's minimum and maximum
    within the band, it is LB_Keogh. `window` is a work buffer.
    """
    for index in range(len(starts)):
        _normalize(values[starts[index] : starts[index] + len(window)], scale, window)
        total = 0.0
        for i in range(len(window)):
            above, below = window[i] - high[i], low[i] - window[i]
            difference = above if above > below else below
            total += difference * difference if difference > 0 else 0.0
        out[index] = total


@kernel()
def _dtw_distances(
    values: Floats,
    starts: Integers,
    scale: int,
    query: Floats,
    envelope: Floats,
    band: int,
    limit: float,
    work: Floats,
    out: Floats,
) -> None:
    """DTW within a Sakoe-Chiba band, or infinity as soon as it must exceed `limit`.

    `envelope` has shape (2, length): the lower and upper limits. `work` is a buffer of shape (3, length + 1).
    """
    count = len(query)
    window, remaining, row = work[0, :count], work[1], work[2]
    for index in range(len(starts)):
        _normalize(values[starts[index] : starts[index] + count], scale, window)
        remaining[count] = 0.0  # at i: a lower bound on what the periods from i on will add
        for i in range(count - 1, -1, -1):
            difference = max(window[i] - envelope[1, i], envelope[0, i] - window[i], 0.0)
            remaining[i] = remaining[i + 1] + difference * difference
            row[i + 1] = np.inf
        row[0] = 0.0
        for i in range(count):
            first = max(i - band, 0)
            diagonal, left, row_min = row[first], np.inf, np.inf
            row[first] = np.inf
            for j in range(first, min(i + band + 1, count)):
                above, difference = row[j + 1], window[i] - query[j]
                left = difference * difference + min(min(above, diagonal), left)
                row[j + 1], diagonal, row_min = left, above, min(row_min, left)
            if row_min + remaining[i + 1] > limit:
                row[count] = np.inf
                break
        out[index] = row[count]


def normalized(windows: Floats, scale: int) -> Floats:
    """Normalizes each row of an array of shape (n_windows, length) separately."""
    out = np.empty(windows.shape)
    _normalize_rows(windows, scale, out)
    return out


class QueryDistance:
    """The squared distances from one normalized query to windows of `values`. A band of 0 means Euclidean."""

    def __init__(self, values: Floats, query: Floats, scale: int, band: int) -> None:
        self.values, self.query, self.scale, self.band = values, query, scale, band
        self.envelope = np.array(sliding_extremes(query, 2 * band + 1) if band else (query, query))

    def __call__(self, starts: Integers, limit: float = np.inf) -> Floats:
        """Distances above `limit` may come back as any value above it."""
        out, work = np.empty(len(starts)), np.empty((3, len(self.query) + 1))
        _envelope_distances(self.values, starts, self.scale, self.envelope[0], self.envelope[1], work[0, :-1], out)
        if self.band:
            unpruned = np.flatnonzero(out <= limit)
            exact = np.empty(len(unpruned))
            _dtw_distances(
                self.values, starts[unpruned], self.scale, self.query, self.envelope, self.band, limit, work, exact
            )
            out[unpruned] = exact
        return out


def sliding_extremes(values: Floats, size: int, origin: int = 0) -> tuple[Floats, Floats]:
    """The minimum and maximum in a sliding window, along the last axis."""
    from scipy.ndimage import maximum_filter1d, minimum_filter1d

    return (
        minimum_filter1d(values, size, mode="nearest", origin=origin),
        maximum_filter1d(values, size, mode="nearest", origin=origin),
    )
