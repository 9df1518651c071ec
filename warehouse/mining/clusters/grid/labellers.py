"""How STING and WaveCluster turn the counts of a grid's occupied cells into clusters, at any density."""

from collections.abc import Callable

import numpy as np

from warehouse.engine.arrays import Integers
from warehouse.mining.clusters.grid.cells import Grid


def join_dense_cells(grid: Grid, cells: Integers, counts: Integers) -> Callable[[float], Integers]:
    def label(density: float) -> Integers:
        is_dense, labels = counts >= density, np.full(cells.size, -1)
        labels[is_dense] = grid.label_touching(cells[is_dense])
        return labels

    return label


def join_wavelet_regions(
    grid: Grid, cells: Integers, counts: Integers, *, taps: list[float], levels: int
) -> Callable[[float], Integers]:
    """Filters the counts with `taps` and halves the grid, `levels` times. Dense cells of the result are joined."""
    from scipy import ndimage

    signal = np.zeros(grid.shape)
    signal.flat[cells] = counts
    for axis in list(range(signal.ndim)) * levels:
        signal = ndimage.correlate1d(signal, taps, axis, mode="constant", origin=len(taps) % 2 - 1)
        signal = signal.take(np.arange(0, signal.shape[axis], 2), axis)
    coarse_cells = np.ravel_multi_index(tuple(grid.coordinates(cells) >> levels), signal.shape)

    def label(density: float) -> Integers:
        regions = ndimage.label(signal >= density, np.ones((3,) * signal.ndim))[0]
        return np.asarray(regions.ravel()[coarse_cells].astype(np.int64) - 1)

    return label
