"""A lower bound on the distance profile: the squared Euclidean distance from a query to every window of a series.

As in Mueen's MASS algorithm, the sliding dot products come from an FFT. Here it runs in single precision on blocks
that fit the CPU cache. Subtracting the worst rounding error gives a true lower bound, so the search stays exact.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from warehouse.engine.arrays import Floats
from warehouse.engine.compiled import in_parallel, kernel
from warehouse.mining.series.distances import CONSTANT_TOLERANCE, FASTMATH, MINMAX, ZSCORE, sliding_extremes

Floats32 = NDArray[np.float32]

CHUNK_SIZE = 1 << 17  # values that a thread takes at once
FFT_ERROR, SUM_ERROR = 1e-5, 1e-11  # upper bounds on rounding error, relative to a block's norm and squared norm


def lower_bounds(values: Floats, query: Floats, scale: int, threads: int) -> Floats:
    """One bound for each window, shape (len(values) - len(query) + 1,). `query` must be normalized already."""
    length, count = len(query), len(values) - len(query) + 1
    size = max(2048, 1 << (4 * length).bit_length())
    hop = size - length + 1
    norm = float(np.sqrt((query**2).sum()))
    query_fft = np.conj(fft.rfft(query / (norm or 1), size)).astype(np.complex64)
    bounds = np.empty((-(-count // hop), hop))
    rows = max(CHUNK_SIZE // size, 1)

    def bound_chunk(first: int) -> None:
        out = bounds[first : first + rows]
        needed = len(out) * hop + length - 1
        chunk = values[first * hop :][:needed]
        chunk = np.pad(chunk, (0, needed - len(chunk)), mode="edge") if len(chunk) < needed else chunk
        blocks, moments = np.empty((len(out), size), np.float32), np.empty((len(out), 2))
        _standardize_blocks(chunk, hop, blocks, moments)
        block_fft = fft.rfft(blocks)
        block_fft *= query_fft
        products = fft.irfft(block_fft, overwrite_x=True)
        low = high = np.empty((len(out), 0))
        if scale == MINMAX:
            low, high = sliding_extremes(sliding_window_view(chunk, size)[::hop], length, -(length // 2))
        _block_bounds(chunk, products, moments, low, high, scale, query.sum(), norm, np.zeros((2, size + 1)), out)

    in_parallel(bound_chunk, range(0, len(bounds), rows), threads)
    return bounds.reshape(-1)[:count]


@kernel(fastmath=FASTMATH)
def _standardize_blocks(chunk: Floats, hop: int, blocks: Floats32, moments: Floats) -> None:
    """Fills `blocks` with overlapping slices scaled to mean 0 and norm 1, and `moments` with each mean and norm."""
    size = blocks.shape[1]
    for row in range(len(blocks)):
        block, mean, energy = chunk[row * hop : row * hop + size], 0.0, 0.0
        for i in range(size):
            mean += block[i]
        mean /= size
        for i in range(size):
            energy += (block[i] - mean) * (block[i] - mean)
        moments[row, 0], moments[row, 1] = mean, np.sqrt(energy)
        factor = 1 / np.sqrt(energy) if energy > 0 else 0.0
        for i in range(size):
            blocks[row, i] = (block[i] - mean) * factor


@kernel()
def _block_bounds(
    chunk: Floats,
    products: Floats32,
    moments: Floats,
    low: Floats,
    high: Floats,
    scale: int,
    query_sum: float,
    query_norm: float,
    sums: Floats,
    out: Floats,
) -> None:
    """Expands |(window - center) / spread - query|² into sliding sums and the sliding dot product.

    `products` has shape (n_blocks, block_size) and `out` (n_blocks, hop). `low` and `high` are the windows' extremes,
    for min-max scaling. `sums` is a buffer for a block's cumulative sums and sums of squares.
    """
    size, hop = products.shape[1], out.shape[1]
    length = size - hop + 1
    share = 1 / length
    sums_to, squares_to = sums[0, length:], sums[1, length:]
    for row in range(len(out)):
        block, mean, norm = chunk[row * hop : row * hop + size], moments[row, 0], moments[row, 1]
        total = squares = 0.0
        for i in range(size):
            total += block[i] - mean
            squares += (block[i] - mean) * (block[i] - mean)
            sums[0, i + 1], sums[1, i + 1] = total, squares
        min_spread = 2 * CONSTANT_TOLERANCE * (abs(mean) + norm)
        for i in range(hop):
            total, squares = sums_to[i] - sums[0, i], squares_to[i] - sums[1, i]
            if scale == ZSCORE:
                center = total * share
                spread = np.sqrt(abs(squares * share - center * center))
            elif scale == MINMAX:
                center, spread = low[row, i] - mean, high[row, i] - low[row, i]
            else:
                center, spread = -mean, 1.0
            window_squares = squares - center * (2 * total - length * center)
            window_squares -= SUM_ERROR * (norm * norm + length * center * center)
            dot_product = (products[row, i] + FFT_ERROR) * norm * query_norm - center * query_sum
            factor = 1 / spread
            bound = (window_squares * factor - 2 * dot_product) * factor + query_norm * query_norm * (1 - SUM_ERROR)
            out[row, i] = bound if spread > min_spread and bound > 0 else 0.0
