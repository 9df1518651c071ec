"""Joins points that are near, as DBSCAN does. Equal points count as one, and few need no compiled code."""

import numpy as np

from warehouse.errors import OptionError
from warehouse.mining.scaling.vectors import Flags, Floats, Integers

LISTED_VALUES, LISTED_PAIRS = 100_000, 3_000_000  # up to these, listing all pairs is done before the compiler is
PROBED = 4096  # points that tell whether many are equal


def connect(points: Floats, power: float, eps: float, min_points: int, threads: int) -> tuple[Integers, Flags]:
    """For each point its cluster, or -1 for noise, and whether it is a core point.

    If all are core points, the clusters are numbered from 0 without gaps.
    """
    if not points.size:
        return np.zeros(0, np.int64), np.zeros(0, np.bool_)
    with np.errstate(all="ignore"):
        reach = eps if power == np.inf else float(np.float64(eps) ** power)
    if eps and not 0 < reach < np.inf:
        raise OptionError("eps", f"{eps:g} is too far from 1 to compute with. Scale the columns.")
    points, weights, places = merged(points)
    pairs = _pairs(points, power, eps) if points.size <= LISTED_VALUES else None
    if pairs is None:
        from warehouse.mining.clusters.density import connect_by_tree

        labels, core = connect_by_tree(points, weights, power, reach, min_points, threads)
    else:
        labels, core = _connect_pairs(points, weights, pairs, power, reach, min_points)
    return labels[places], core[places]


def merged(points: Floats) -> tuple[Floats, Integers, Integers | slice]:
    """The distinct points in order, how often each occurs, and where each of the given ones went.

    Many points with few repeats are left as they are, since sorting them would cost more than it saves.
    """
    count = points.shape[1]
    if points.size > LISTED_VALUES and _distinct(points[:, :: 1 + count // PROBED])[1].max() < 8:
        return points, np.ones(count, np.int64), slice(None)
    return _distinct(points)


def _distinct(points: Floats) -> tuple[Floats, Integers, Integers]:
    order = np.lexsort(points[::-1])
    points = points.take(order, axis=1)
    is_new = np.r_[True, (points[:, 1:] != points[:, :-1]).any(axis=0)]
    places = np.empty_like(order)
    places[order] = is_new.cumsum() - 1
    return points.compress(is_new, axis=1), np.bincount(places), places


def _pairs(points: Floats, power: float, eps: float) -> Integers | None:
    """The pairs of points within eps, and any that rounding might put there. None if they are too many."""
    from scipy.spatial import KDTree

    with np.errstate(all="ignore"):
        if not np.isfinite(np.linalg.norm(2 * np.ptp(points, axis=1), power)):  # which SciPy refuses
            return None
    tree, radius, step = KDTree(points.T), eps * (1 + 1e-9), 1 + points.shape[1] // 256
    if tree.query_ball_point(points.T[::step], radius, power, return_length=True).sum() * step > 2 * LISTED_PAIRS:
        return None
    pairs: Integers = tree.query_pairs(radius, power, output_type="ndarray")
    return pairs


def _connect_pairs(
    points: Floats, weights: Integers, pairs: Integers, power: float, reach: float, min_points: int
) -> tuple[Integers, Flags]:
    """Distances are summed as in `tree`, and ties broken as in `density`, so the result is the same."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count, apart = len(weights), np.zeros(len(pairs))
    one, other = np.ascontiguousarray(pairs.T)
    for values in points:
        gaps = np.abs(values[one] - values[other])
        if power == np.inf:
            np.maximum(apart, gaps, out=apart)
        else:
            apart += gaps * gaps if power == 2 else np.float_power(gaps, power)
    near = apart <= reach
    one, other, apart = one[near], other[near], apart[near]
    core = weights + np.bincount(one, weights[other], count) + np.bincount(other, weights[one], count) >= min_points
    both, mixed = core[one] & core[other], core[one] != core[other]
    links = coo_array((both[both], (one[both], other[both])), shape=(count, count))
    labels = np.where(core, connected_components(links, directed=False)[1], np.int64(-1))

    one, other = one[mixed], other[mixed]
    inner, outer = np.where(core[one], [one, other], [other, one])
    nearest_first = np.lexsort([inner, apart[mixed]])
    borders, first = np.unique(outer[nearest_first], return_index=True)
    labels[borders] = labels[inner[nearest_first[first]]]
    return labels, core
