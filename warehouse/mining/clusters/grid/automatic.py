"""Runs STING or WaveCluster, by default at the grid and density that best show the dense groups of a sample."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from warehouse.engine.arrays import Floats, Integers
from warehouse.mining.clusters.common.features import Features
from warehouse.mining.clusters.density.levels import (
    NO_GROUPS,
    SAMPLE_SIZE,
    best_level,
    default_min_points,
    default_min_size,
)
from warehouse.mining.clusters.grid.cells import CellClusters, Grid
from warehouse.mining.clusters.grid.options import FullGrid

MAX_OCCUPANCY = 0.75  # occupied cells for each row of the sample; a finer grid only parts the rows from each other
MAX_NOISE_SHARE = 0.6
DENSITY_RATIO = 1.3  # of one density that is tried to the one before
TOLERANCE = 0.005  # a coarser grid is taken if it agrees as well as the best, but for this

# Given a grid, its occupied cells and their counts: what labels those cells at a density, with -1 for noise.
Labeller = Callable[[Grid, Integers, Integers], Callable[[float], Integers]]


@dataclass(frozen=True)
class _Trial:
    disagreement: float
    size: int
    density: float


def cluster_cells(features: Features, options: FullGrid, sizes: list[int], labeller: Labeller) -> CellClusters:
    """Clusters all the rows. What the options leave open is chosen, the grid from `sizes`."""
    count, sizes = features.usable_count, [options.grid] if options.grid else sizes
    min_size = options.min_size or min(default_min_size(count, default_min_points(count)), max(1, count // 10))
    size, density, notes = sizes[0], options.density or 1, list[str]()
    if count and not (options.grid and options.density):
        size, density, notes = _choose(features, options, sizes, labeller, min_size)
    grid = Grid(features, size)
    cells, counts = grid.cell_counts()
    labels = _without_small(labeller(grid, cells, counts)(density), counts, min_size)
    return CellClusters(grid, cells, counts, labels, density, min_size, notes)


def _choose(
    features: Features, options: FullGrid, sizes: list[int], labeller: Labeller, min_size: int
) -> tuple[int, float, list[str]]:
    sample = features.read(limit=SAMPLE_SIZE, seed=options.seed).values
    count, share = sample.shape[1], sample.shape[1] / features.usable_count
    points = features.fit_space(None, "minmax").to_points(sample)
    level = best_level(points, 2.0, default_min_points(count), features.threads)

    def trials() -> Iterator[_Trial]:
        for size in sizes:
            grid = Grid(features, size)
            cells, cell_of_row, counts = np.unique(grid.cells_of(sample), return_inverse=True, return_counts=True)
            label = labeller(grid, cells, counts)
            for density in [options.density * share] if options.density else _densities(count):
                labels = _without_small(label(density), counts, min_size * share)[cell_of_row]
                in_all_rows = options.density or (density if share == 1 else np.ceil((density - 0.5) / share))
                yield _Trial(_disagreement(level.labels, labels), size, in_all_rows)
                if (labels < 0).mean() > max(MAX_NOISE_SHARE, (level.labels < 0).mean()):
                    break
            if cells.size > MAX_OCCUPANCY * count:
                break

    tried = list(trials())
    best = min(each.disagreement for each in tried)
    size = next(each.size for each in tried if each.disagreement <= best + TOLERANCE)
    density = min((each for each in tried if each.size == size), key=lambda each: each.disagreement).density
    return size, density, [] if level.has_groups else [NO_GROUPS]


def _without_small(labels: Integers, counts: Integers, min_size: float) -> Integers:
    return np.where(np.bincount(labels + 1, counts)[labels + 1] >= min_size, labels, -1)


def _densities(count: int) -> Floats:
    return np.unique(np.round(DENSITY_RATIO ** np.arange(1 + np.log(count) / np.log(DENSITY_RATIO))))


def _disagreement(some: Integers, others: Integers) -> float:
    """The variation of information between two labellings (Meilă, 2003), plus the share that only one calls noise."""

    def entropy(labels: Integers) -> float:
        shares = np.unique(labels, return_counts=True)[1] / labels.size
        return float(-shares @ np.log(shares))

    variation = 2 * entropy((some + 1) * (others.max() + 2) + others) - entropy(some) - entropy(others)
    return variation + float(((some < 0) != (others < 0)).mean())
