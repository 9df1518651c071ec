"""Chooses DBSCAN's `eps` and `min_points` for all the points, from the best level of a sample."""

import numpy as np

from warehouse.engine.arrays import Floats
from warehouse.mining.clusters.common.features import sample_indexes
from warehouse.mining.clusters.density.levels import SAMPLE_SIZE, best_level, default_min_points, k_distances

MAX_DEFAULT_MIN_POINTS = 100  # DBSCAN slows as it grows
MAX_NEIGHBORS = 5_000_000  # that are looked up to carry eps over from the sample


def choose_parameters(
    points: Floats, power: float, min_points: int | None, seed: int, threads: int
) -> tuple[float, int, bool]:
    """eps, min_points, and whether the points form separate groups.

    Among all the points, eps is such that as large a share are core points as in the sample.
    """
    count = points.shape[1]
    sample = points[:, sample_indexes(count, SAMPLE_SIZE, np.random.default_rng(seed))]
    share = sample.shape[1] / count
    usual = default_min_points(sample.shape[1])
    min_points = min_points or min(round(usual / share), MAX_DEFAULT_MIN_POINTS)
    in_sample = min_points if share == 1 else max(min(min_points, usual), round(min_points * share))
    level = best_level(sample, power, in_sample, threads)
    if share == 1:
        return level.eps, min_points, level.has_groups
    core_share = (k_distances(sample, sample, power, in_sample, threads) <= level.eps).mean()
    probes = sample[:, : max(100, MAX_NEIGHBORS // min_points)]
    eps = float(np.quantile(k_distances(points, probes, power, min_points, threads), core_share)) * (1 + 1e-9)
    return level.eps if core_share == 1 else eps or level.eps, min_points, level.has_groups
