"""Chooses DBSCAN's eps where the sorted distances to each point's k-th neighbour bend upwards."""

import numpy as np
from scipy.spatial import KDTree

from warehouse.mining.clusters.features import some
from warehouse.mining.clusters.neighbors import merged
from warehouse.mining.scaling.vectors import Floats

SAMPLE = 5000
MOST_NEIGHBORS = 5_000_000  # of the whole sample, which shrinks if min_points is huge


def knee(points: Floats, power: float, min_points: int, seed: int, threads: int) -> float:
    """The distance that lies farthest below the line from the least to the greatest. Points count themselves."""
    count = points.shape[1]
    k = min(max(min_points, 2), count)
    asked = points.T[some(count, min(SAMPLE, max(100, MOST_NEIGHBORS // k)), np.random.default_rng(seed))]
    distinct, weights, _ = merged(points)
    # The tree cannot split equal points, and more than k of them make no difference.
    tree = KDTree(distinct.T.repeat(np.minimum(weights, k), axis=0), balanced_tree=False, compact_nodes=False)
    distances = np.sort(tree.query(asked, [k], p=power, workers=threads)[0].ravel())
    # A few wild points would pull the bend far out.
    distances = distances[: len(distances) - len(distances) // 200]
    below = np.linspace(distances[0], distances[-1], len(distances)) - distances
    return float(distances[below.argmax()] if below.max() > 0 else distances[-1]) * (1 + 1e-9)
