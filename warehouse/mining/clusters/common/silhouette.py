"""The silhouette coefficient (Rousseeuw, 1987): how much nearer points are to their own cluster than to the next."""

import numpy as np

from warehouse.engine.arrays import Floats, Integers

SILHOUETTE_ROWS = 2000  # the size of the sample that it is computed on


def silhouette(distances: Floats, labels: Integers) -> float | None:
    """The mean score, from -1 to 1, given the distance matrix. None for one cluster; a cluster of one scores 0."""
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return None
    order, points = labels.argsort(kind="stable"), np.arange(len(labels))
    sums = np.add.reduceat(distances[order], sizes.cumsum() - sizes)  # (clusters, points)
    to_own = sums[labels, points] / np.maximum(sizes[labels] - 1, 1)
    means = sums / sizes[:, None]
    means[labels, points] = np.inf
    to_next = means.min(axis=0)
    larger = np.maximum(to_own, to_next)
    is_scored = (sizes[labels] > 1) & (larger > 0)
    return float(((to_next - to_own)[is_scored] / larger[is_scored]).sum() / len(labels))
