"""Finds the density at which a sample falls into the most telling clusters. It sets the defaults of other methods.

DBSCAN runs at a ladder of distances. A cluster is *prominent* if it is clearly denser than the place where it joins
another, as in persistence-based clustering (Chazal, Guibas, Oudot and Skraba, 2013). The best rung is the one whose
prominent clusters hold the most information: their entropy, times the share of the points that they cover,
and less where there are other clusters beside them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from warehouse.engine.arrays import Flags, Floats, Integers
from warehouse.mining.clusters.density.duplicates import merge_duplicates
from warehouse.mining.clusters.density.labels import label_points

SAMPLE_SIZE = 10_000
MAX_RUNGS = 80
MIN_RATIO = 1.04  # of one rung's distance to that of the rung below
PROMINENCE = 1.4  # over the root of min_points, which is how a k-distance varies by chance, as a logarithm
TIGHTNESS = 0.035  # a rung that is twice as loose must score 2.5% more, or it has only taken in noise
OUTLIER_SHARE = 0.02  # of the points that are left out of the one cluster of a sample that has no others
NO_GROUPS = "The rows form no separate dense groups. To divide them all the same, use kmeans."


@dataclass(frozen=True)
class Level:
    eps: float
    labels: Integers  # of the sample; -1 is noise
    has_groups: bool


def default_min_points(count: int) -> int:
    """Enough neighbours for a steady estimate of density, and few enough for a small cluster to have them."""
    return max(4, round(min(count**0.5 / 3, 2.5 * np.log(max(count, 1)))))


def default_min_size(count: int, min_points: int) -> int:
    """The fewest points that make a cluster worth reporting."""
    return max(2 * min_points, count // 200)


def k_distances(points: Floats, sample: Floats, power: float, k: int, threads: int) -> Floats:
    """From each point of the sample to its k-th nearest of all points, counting itself. Both are (features, points)."""
    k = min(max(k, 2), points.shape[1])
    distinct, weights, _ = merge_duplicates(points)
    # More than k copies of a point make no difference.
    tree = KDTree(distinct.T.repeat(np.minimum(weights, k), axis=0), balanced_tree=False, compact_nodes=False)
    return np.asarray(tree.query(sample.T, [k], p=power, workers=threads)[0].ravel())


def best_level(sample: Floats, power: float, min_points: int, threads: int) -> Level:
    distances = k_distances(sample, sample, power, min_points, threads)
    rungs = _ladder(sample, distances, power, min_points, threads)
    scores = [_information(rungs, index, distances, min_points) for index in range(len(rungs))]
    if max(scores) > 0:
        best = rungs[int(np.argmax(scores * np.array([rung.eps for rung in rungs]) ** -TIGHTNESS))]
        return Level(best.eps, best.labels, has_groups=True)
    loose = float(np.quantile(distances, 1 - OUTLIER_SHARE))
    best = next((each for each in rungs if each.eps >= loose and len(each.large) < 2), rungs[-1])
    return Level(best.eps, best.labels, has_groups=False)


@dataclass(frozen=True)
class _Rung:
    eps: float
    labels: Integers
    is_core: Flags
    large: Integers  # the labels of the clusters that are large enough to count


def _ladder(sample: Floats, distances: Floats, power: float, min_points: int, threads: int) -> list[_Rung]:
    """From where a tenth of the points are core points, up to where nearly all are in one cluster."""
    diameter = float(np.linalg.norm(np.ptp(sample, axis=1), power)) or 1.0
    low, high = np.quantile(distances, [0.1, 1 - OUTLIER_SHARE])
    low = max(low or np.min(distances[distances > 0], initial=diameter) / 2, diameter * 1e-9) * (1 + 1e-9)
    if not distances.any():  # every point has enough copies of itself
        low = diameter * 1e-9
    min_size = default_min_size(len(distances), min_points)
    rungs: list[_Rung] = []
    for eps in low * max(MIN_RATIO, (diameter / low) ** (1 / (MAX_RUNGS - 1))) ** np.arange(MAX_RUNGS):
        labels, is_core = label_points(sample, power, eps, min_points, threads)
        rungs.append(_Rung(float(eps), labels, is_core, np.flatnonzero(np.bincount(labels + 1)[1:] >= min_size)))
        if eps >= diameter or (eps >= high and len(rungs[-1].large) == 1):
            break
    return rungs


def _information(rungs: list[_Rung], index: int, distances: Floats, min_points: int) -> float:
    rung = rungs[index]
    if len(rung.large) < 2:
        return 0.0
    members = [np.flatnonzero(rung.labels == label) for label in rung.large]
    cores = [each[rung.is_core[each]][0] for each in members]
    joins_at = np.full(len(cores), rungs[-1].eps)
    for looser in rungs[:index:-1]:
        labels = looser.labels[cores]
        joins_at[np.bincount(labels)[labels] > 1] = looser.eps
    typical = np.array([np.median(distances[each]) for each in members])
    is_prominent = joins_at > typical * np.exp(PROMINENCE / min_points**0.5)
    sizes = np.array([each.size for each in members])[is_prominent]
    entropy = -(sizes * np.log(sizes / max(sizes.sum(), 1))).sum() / len(distances)
    return float(entropy * (sizes.size / (rung.labels.max() + 1)) ** 0.25)  # the other clusters are shreds
