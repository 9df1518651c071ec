"""Merges equal points into one point with a weight. A k-d tree cannot split them."""

import numpy as np

from warehouse.engine.arrays import Floats, Integers

PROBE_SIZE = 4096  # the points that are checked for duplicates
MIN_COPIES = 8  # of one point among those; with fewer, sorting all the points costs more than it saves


def merge_duplicates(points: Floats) -> tuple[Floats, Integers, Integers | slice]:
    """The merged points, their weights, and the index among them of each given point. Points are (features, points)."""
    count = points.shape[1]
    if _unique(points[:, :: 1 + count // PROBE_SIZE])[1].max() < MIN_COPIES:
        return points, np.ones(count, np.int64), slice(None)
    return _unique(points)


def _unique(points: Floats) -> tuple[Floats, Integers, Integers]:
    order = np.lexsort(points[::-1])
    points = points.take(order, axis=1)
    is_first = np.r_[True, (points[:, 1:] != points[:, :-1]).any(axis=0)]
    inverse = np.empty_like(order)
    inverse[order] = is_first.cumsum() - 1
    return points.compress(is_first, axis=1), np.bincount(inverse), inverse
