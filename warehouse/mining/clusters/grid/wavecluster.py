"""WaveCluster (Sheikholeslami, Chatterjee and Zhang, 1998): dense regions in the wavelet transform of a grid."""

from functools import partial
from typing import Literal

from pydantic import Field

from warehouse.errors import OptionError
from warehouse.mining.clusters.grid.options import FullGrid
from warehouse.mining.method import Job, Result

MAX_CELLS, MAX_DEFAULT_CELLS = 2**24, 2**22
DEFAULT_SIZES = [4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128]  # after the transform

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
        description="The cells along each column before the transform. Default: chosen with density.",
    )
    levels: int = Field(1, ge=1, le=8, description="How many times to transform. Each time halves the grid.")
    wavelet: Literal["cdf13", "cdf22", "haar"] = Field(
        "cdf13", description="Haar's, or a Cohen–Daubechies–Feauveau wavelet, which sharpens edges."
    )


def wavecluster(job: Job, options: Wavecluster) -> Result:
    """Find clusters of any shape as dense regions in the wavelet transform of a grid.

    Gives the input plus cluster (-1 is noise). Side results: centers, profile, quality.
    """
    from warehouse.mining.clusters.common.features import Features
    from warehouse.mining.clusters.grid.automatic import cluster_cells
    from warehouse.mining.clusters.grid.labellers import join_wavelet_regions

    width, coarsest = len(options.columns), options.grid or 2 << options.levels
    if coarsest**width > MAX_CELLS:
        raise OptionError(
            "grid",
            f"{coarsest} cells along {width} columns are more than {MAX_CELLS:,} in all. "
            f"Set it to {int(MAX_CELLS ** (1 / width) + 1e-9)} or less.",
        )
    if coarsest >> options.levels < 2:
        raise OptionError("levels", f"{options.levels} levels leave one cell of {coarsest}. Raise grid.")
    finer = (size << options.levels for size in DEFAULT_SIZES)
    sizes = [size for size in finer if size**width <= MAX_DEFAULT_CELLS] or [coarsest]
    labeller = partial(join_wavelet_regions, taps=FILTERS[options.wavelet], levels=options.levels)
    return cluster_cells(Features(job, options.columns), options, sizes, labeller).result(options.seed)
