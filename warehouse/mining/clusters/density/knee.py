"""Chooses DBSCAN's eps at the knee of the k-distance curve: the sorted distances to each point's k-th neighbour."""

import numpy as np
from scipy.spatial import KDTree

from warehouse.engine.arrays import Floats
from warehouse.mining.clusters.common.features import sample_indexes
from warehouse.mining.clusters.density.duplicates import merge_duplicates

SAMPLE_SIZE = 5000
MAX_NEIGHBORS = 5_000_000  # of the whole sample, which shrinks if min_points is huge


def knee_distance(points: Floats, power: float, min_points: int, seed: int, threads: int) -> float:
    """The k-distance that lies farthest below the line from the smallest to the largest. A point counts itself."""
    count = points.shape[1]
    k = min(max(min_points, 2), count)
    size = min(SAMPLE_SIZE, max(100, MAX_NEIGHBORS // k))
    sample = points.T[sample_indexes(count, size, np.random.default_rng(seed))]
    distinct, weights, _ = merge_duplicates(points)
    # More than k copies of a point make no difference.
    tree = KDTree(distinct.T.repeat(np.minimum(weights, k), axis=0), balanced_tree=False, compact_nodes=False)
    distances = np.sort(tree.query(sample, [k], p=power, workers=threads)[0].ravel())
    distances = distances[: len(distances) - len(distances) // 200]  # a few outliers would move the knee far out
    below_line = np.linspace(distances[0], distances[-1], len(distances)) - distances
    return float(distances[below_line.argmax()] if below_line.max() > 0 else distances[-1]) * (1 + 1e-9)
