"""The silhouette: from -1 to 1, how much nearer points are to their own cluster than to the next."""

import numpy as np

from warehouse.mining.scaling.vectors import Floats, Integers

SAMPLE = 2000


def silhouette(distances: Floats, labels: Integers) -> float | None:
    """The mean over points, given all their distances. One cluster has none; a lone point scores 0."""
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return None
    order, each = labels.argsort(kind="stable"), np.arange(len(labels))
    sums = np.add.reduceat(distances[order], sizes.cumsum() - sizes)
    own = sums[labels, each] / np.maximum(sizes[labels] - 1, 1)
    means = sums / sizes[:, None]
    means[labels, each] = np.inf
    other = means.min(axis=0)
    larger = np.maximum(own, other)
    scored = (sizes[labels] > 1) & (larger > 0)
    return float(((other - own)[scored] / larger[scored]).sum() / len(labels))
