"""WaveCluster (Sheikholeslami, Chatterjee and Zhang, 1998): dense regions in the wavelet transform of a grid."""

from typing import Literal

from pydantic import Field

from warehouse.errors import OptionError
from warehouse.mining.clusters.grid.options import FullGrid
from warehouse.mining.method import Job, Result

MAX_CELLS = 2**24

# The low-pass filters, scaled so that a coefficient counts the rows of two cells.
FILTERS: dict[str, list[float]] = {
    "haar": [1, 1],
    "cdf13": [-1 / 8, 1 / 8, 1, 1, 1 / 8, -1 / 8],
    "cdf22": [-1 / 4, 1 / 2, 3 / 2, 1 / 2, -1 / 4],
}


class Wavecluster(FullGrid):
    main_options = ("columns", "grid", "levels", "density")

    grid: int | None = Field(
        None,
        ge=4,
        le=4096,
        description="The cells along each column before the transform. Default: by the number of rows.",
    )
    levels: int = Field(1, ge=1, le=8, description="How many times to transform. Each time halves the grid.")
    wavelet: Literal["cdf13", "cdf22", "haar"] = Field(
        "cdf13", description="Haar's, or a Cohen–Daubechies–Feauveau wavelet, which sharpens edges."
    )


def wavecluster(job: Job, options: Wavecluster) -> Result:
    """Find clusters of any shape as dense regions in the wavelet transform of a grid.

    Gives the input plus cluster (-1 is noise). Side results: centers, profile, quality.
    """
    import numpy as np
    from scipy import ndimage

    from warehouse.mining.clusters.common.features import Features
    from warehouse.mining.clusters.grid.cells import Grid, default_density, default_size

    features, width = Features(job, options.columns), len(options.columns)
    grid = Grid(features, options.grid or 2 * default_size(features))
    if grid.size**width > MAX_CELLS:
        raise OptionError(
            "grid",
            f"{grid.size} cells along {width} columns are more than {MAX_CELLS:,} in all. "
            f"Set it to {int(MAX_CELLS ** (1 / width) + 1e-9)} or less.",
        )
    if grid.size >> options.levels < 2:
        raise OptionError("levels", f"{options.levels} levels leave one cell of {grid.size}. Raise grid.")
    cells, counts = grid.cell_counts()
    signal = np.zeros(grid.shape)
    signal.flat[cells] = counts
    taps = FILTERS[options.wavelet]
    for axis in list(range(width)) * options.levels:
        signal = ndimage.correlate1d(signal, taps, axis, mode="constant", origin=len(taps) % 2 - 1)
        signal = signal.take(np.arange(0, signal.shape[axis], 2), axis)
    coarse_cells = np.ravel_multi_index(tuple(grid.coordinates(cells) >> options.levels), signal.shape)
    density = options.density or default_density(np.bincount(coarse_cells, counts), signal.size)
    regions = ndimage.label(signal >= density, np.ones((3,) * width))[0]
    return grid.result(cells, counts, regions.ravel()[coarse_cells].astype(np.int64) - 1, options.seed, density)
