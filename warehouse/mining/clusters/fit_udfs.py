"""The UDFs that fit a clustering to a list of points, so that `group by` gives one clustering for each group.

They take the points as they are, by Euclidean distance, as `nearest_center` does.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from warehouse.engine.arrays import Floats, Integers, largest_first, to_arrow, to_lists, to_numpy
from warehouse.errors import DataError
from warehouse.mining.clusters.common.options import MAX_CLUSTERS
from warehouse.mining.clusters.common.space import MetricSpace
from warehouse.mining.clusters.density.labels import label_points
from warehouse.mining.clusters.kmeans.kmeans import Kmeans
from warehouse.mining.clusters.kmeans.lloyd import Lloyd
from warehouse.mining.clusters.medoids.pam import Pam
from warehouse.mining.clusters.medoids.swaps import SwapSearches
from warehouse.mining.scaling.vectors import require_computable


def kmeans_fit(groups: pa.ChunkedArray, ks: pa.ChunkedArray) -> pa.Array:
    """`kmeans_fit(points, k)`: the centres, that of the largest cluster first."""

    def fit(points: Floats, k: int) -> tuple[Floats, Floats | Integers]:
        best = Lloyd(points).fit(k, Kmeans.model_fields["restarts"].default, np.random.default_rng(0))
        return best.centers, best.sizes

    return _centers("kmeans_fit", groups, ks, fit)


def pam_fit(groups: pa.ChunkedArray, ks: pa.ChunkedArray) -> pa.Array:
    """`pam_fit(points, k)`: the medoids, that of the largest cluster first."""

    def fit(points: Floats, k: int) -> tuple[Floats, Floats | Integers]:
        searches = SwapSearches(MetricSpace(np.zeros(len(points)), np.ones(len(points))), points, threads=1)
        best = searches.pam(k, np.random.default_rng(0), Pam.model_fields["restarts"].default)
        return points[:, best.medoids], np.bincount(best.labels, minlength=k)

    return _centers("pam_fit", groups, ks, fit)


def dbscan_fit(groups: pa.ChunkedArray, distances: pa.ChunkedArray, counts: pa.ChunkedArray) -> pa.Array:
    """`dbscan_fit(points, eps, min_points)`: the cluster of each point, in their order. -1 is noise."""
    labelled = []
    for (points, places, length), eps, min_points in zip(
        _groups("dbscan_fit", groups), to_numpy(distances), to_numpy(counts), strict=True
    ):
        if not (0 < eps < np.inf and 1 <= min_points < 2**62 and min_points % 1 == 0):
            given = f"{_shown(eps)} and {_shown(min_points)}"
            raise DataError(f"dbscan_fit takes an eps above 0 and a whole min_points from 1 (got {given}).")
        labelled.append(np.full(length, np.nan))
        if places.size:
            labelled[-1][places] = largest_first(label_points(points, 2.0, eps, int(min_points), threads=1)[0])
    flat = np.concatenate([np.zeros(0), *labelled])
    clusters = to_arrow(np.nan_to_num(flat).astype(np.int32), np.isnan(flat))
    return to_lists(clusters, [len(each) for each in labelled]).cast(pa.list_(pa.int32()))


def _centers(
    name: str,
    groups: pa.ChunkedArray,
    ks: pa.ChunkedArray,
    fit: Callable[[Floats, int], tuple[Floats, Floats | Integers]],
) -> pa.Array:
    """A group with fewer than k distinct points gets a centre at each, and does not fail the others."""
    fitted = []
    for (points, _, _), k in zip(_groups(name, groups), to_numpy(ks), strict=True):
        if not (1 <= k <= MAX_CLUSTERS and k % 1 == 0):
            raise DataError(f"{name} takes a whole k from 1 to {MAX_CLUSTERS:,} (got {_shown(k)}).")
        if points.size:
            distinct_count = 1 + np.count_nonzero(np.square(np.diff(points)).any(axis=0))  # as distances tell them
            centers, sizes = fit(points, int(min(k, distinct_count)))
            points = centers[:, np.lexsort([*centers[::-1], -sizes])]
        fitted.append(points.T)
    values = np.concatenate([np.zeros(0), *(each.ravel() for each in fitted)])
    centers = to_lists(values, [len(center) for each in fitted for center in each])
    return to_lists(centers, [len(each) for each in fitted]).cast(pa.list_(pa.list_(pa.float64())))


def _shown(argument: float) -> str:
    return "NULL or NaN" if np.isnan(argument) else f"{argument:g}"


def _groups(name: str, groups: pa.ChunkedArray) -> Iterator[tuple[Floats, Integers, int]]:
    """Of each list: its finite points as (features, points), their places in it, and its length.

    The points are sorted, since `list()` gathers them in any order.
    """
    for group in groups:
        points = group.values if group.is_valid else pa.nulls(0, pa.list_(pa.float64()))
        widths = points.value_lengths().drop_null().unique().to_pylist() or [1]
        if len(widths) > 1 or not widths[0]:
            raise DataError(f"{name} takes points that all have the same length, of 1 or more.")
        rows = to_numpy(points.flatten()).reshape(-1, widths[0])
        usable = np.flatnonzero(np.isfinite(rows).all(axis=1))
        require_computable(name, rows[usable])
        usable = usable[np.lexsort(rows[usable].T[::-1])]
        yield np.ascontiguousarray(rows[usable].T), np.flatnonzero(to_numpy(points.is_valid()))[usable], len(points)
