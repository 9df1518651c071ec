"""Exact distances between normalized windows. All are squared."""

import numpy as np

from warehouse.mining.compiled import kernel
from warehouse.mining.series.timeline import Floats, Integers

ZSCORE, MINMAX, NONE = range(3)
SCALES = {"zscore": ZSCORE, "minmax": MINMAX, "none": NONE}
FLAT = 1e-15  # a spread below this share of the level is rounding
REORDER = {"reassoc", "contract", "nsz"}  # lets sums use vector instructions, and keeps infinity


@kernel(fastmath=REORDER)
def _normalize(window: Floats, scale: int, out: Floats) -> None:
    """A flat window becomes zeros."""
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
    factor = 1 / spread if spread > FLAT * abs(first) else 0.0
    for i in range(count):
        out[i] = (out[i] - center) * factor


@kernel()
def _normalize_rows(rows: Floats, scale: int, out: Floats) -> None:
    for row in range(len(rows)):
        _normalize(rows[row], scale, out[row])


@kernel(fastmath=REORDER)
def _outside(
    values: Floats, starts: Integers, scale: int, low: Floats, high: Floats, window: Floats, out: Floats
) -> None:
    """How far each window lies outside an envelope.

    With the query as both edges this is the Euclidean distance. With the query's least and greatest
    values within the band, it is Keogh's lower bound on DTW.
    """
    for index in range(len(starts)):
        _normalize(values[starts[index] : starts[index] + len(window)], scale, window)
        total = 0.0
        for i in range(len(window)):
            above, below = window[i] - high[i], low[i] - window[i]
            gap = above if above > below else below
            total += gap * gap if gap > 0 else 0.0
        out[index] = total


@kernel()
def _warped(
    values: Floats,
    starts: Integers,
    scale: int,
    query: Floats,
    edges: Floats,
    band: int,
    limit: float,
    work: Floats,
    out: Floats,
) -> None:
    """DTW within a Sakoe-Chiba band, or infinity as soon as it must exceed `limit`."""
    count = len(query)
    window, ahead, row = work[0, :count], work[1], work[2]
    for index in range(len(starts)):
        _normalize(values[starts[index] : starts[index] + count], scale, window)
        ahead[count] = 0.0  # the least that the periods from i on will add
        for i in range(count - 1, -1, -1):
            gap = max(window[i] - edges[1, i], edges[0, i] - window[i], 0.0)
            ahead[i] = ahead[i + 1] + gap * gap
            row[i + 1] = np.inf
        row[0] = 0.0
        for i in range(count):
            first = max(i - band, 0)
            diagonal, left, least = row[first], np.inf, np.inf
            row[first] = np.inf
            for j in range(first, min(i + band + 1, count)):
                above, gap = row[j + 1], window[i] - query[j]
                left = gap * gap + min(min(above, diagonal), left)
                row[j + 1], diagonal, least = left, above, min(least, left)
            if least + ahead[i + 1] > limit:
                row[count] = np.inf
                break
        out[index] = row[count]


def normalized(windows: Floats, scale: int) -> Floats:
    """Normalizes each row of an array of shape (n_windows, length) separately."""
    out = np.empty(windows.shape)
    _normalize_rows(windows, scale, out)
    return out


class Ruler:
    """Measures windows of `values` against one normalized query. A band of 0 is Euclidean."""

    def __init__(self, values: Floats, query: Floats, scale: int, band: int) -> None:
        self.values, self.query, self.scale, self.band = values, query, scale, band
        self.edges = np.array(sliding_extremes(query, 2 * band + 1) if band else (query, query))

    def __call__(self, starts: Integers, limit: float = np.inf) -> Floats:
        """Distances above `limit` may come back as any value above it."""
        out, work = np.empty(len(starts)), np.empty((3, len(self.query) + 1))
        _outside(self.values, starts, self.scale, self.edges[0], self.edges[1], work[0, :-1], out)
        if self.band:
            near = np.flatnonzero(out <= limit)
            exact = np.empty(len(near))
            _warped(self.values, starts[near], self.scale, self.query, self.edges, self.band, limit, work, exact)
            out[near] = exact
        return out


def sliding_extremes(values: Floats, size: int, origin: int = 0) -> tuple[Floats, Floats]:
    """The least and the greatest value in a window around each, along the last axis."""
    from scipy.ndimage import maximum_filter1d, minimum_filter1d

    return (
        minimum_filter1d(values, size, mode="nearest", origin=origin),
        maximum_filter1d(values, size, mode="nearest", origin=origin),
    )
