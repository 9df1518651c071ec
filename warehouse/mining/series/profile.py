"""A lower bound on the squared Euclidean distance from a query to every window, by FFT.

The transforms run in single precision on blocks that fit the cache. Each bound allows for the rounding
in its block, so that measuring only the windows that it cannot rule out gives the exact answer.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from warehouse.mining.compiled import in_parallel, kernel
from warehouse.mining.series.distances import FLAT, MINMAX, REORDER, ZSCORE, sliding_extremes
from warehouse.mining.series.timeline import Floats

Singles = NDArray[np.float32]

PIECE = 1 << 17  # values that a thread takes at once
FFT_ERROR, SUM_ERROR = 1e-5, 1e-11  # generous bounds, relative to a block's norm and to its energy


def lower_bounds(values: Floats, query: Floats, scale: int, threads: int) -> Floats:
    """`query` is normalized, and no longer than `values`."""
    length, count = len(query), len(values) - len(query) + 1
    size = max(2048, 1 << (4 * length).bit_length())
    hop = size - length + 1
    norm = float(np.sqrt((query**2).sum()))
    pattern = np.conj(fft.rfft(query / (norm or 1), size)).astype(np.complex64)
    bounds = np.empty((-(-count // hop), hop))
    rows = max(PIECE // size, 1)

    def work(first: int) -> None:
        out = bounds[first : first + rows]
        needed = len(out) * hop + length - 1
        piece = values[first * hop :][:needed]
        piece = np.pad(piece, (0, needed - len(piece)), mode="edge") if len(piece) < needed else piece
        blocks, moments = np.empty((len(out), size), np.float32), np.empty((len(out), 2))
        _cut(piece, hop, blocks, moments)
        waves = fft.rfft(blocks)
        waves *= pattern
        products = fft.irfft(waves, overwrite_x=True)
        low = high = np.empty((len(out), 0))
        if scale == MINMAX:
            low, high = sliding_extremes(sliding_window_view(piece, size)[::hop], length, -(length // 2))
        _bound(piece, products, moments, low, high, scale, query.sum(), norm, np.zeros((2, size + 1)), out)

    in_parallel(work, range(0, len(bounds), rows), threads)
    return bounds.reshape(-1)[:count]


@kernel(fastmath=REORDER)
def _cut(piece: Floats, hop: int, blocks: Singles, moments: Floats) -> None:
    """Cuts overlapping blocks with mean 0 and norm 1, and notes the mean and norm that each had."""
    size = blocks.shape[1]
    for row in range(len(blocks)):
        block, mean, energy = piece[row * hop : row * hop + size], 0.0, 0.0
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
def _bound(
    piece: Floats,
    products: Singles,
    moments: Floats,
    low: Floats,
    high: Floats,
    scale: int,
    query_sum: float,
    query_norm: float,
    sums: Floats,
    out: Floats,
) -> None:
    """Expands |(window - center) / spread - query|² into sliding sums and the sliding product."""
    size, hop = products.shape[1], out.shape[1]
    length = size - hop + 1
    share = 1 / length
    sums_to, squares_to = sums[0, length:], sums[1, length:]
    for row in range(len(out)):
        block, mean, norm = piece[row * hop : row * hop + size], moments[row, 0], moments[row, 1]
        total = squares = 0.0
        for i in range(size):
            total += block[i] - mean
            squares += (block[i] - mean) * (block[i] - mean)
            sums[0, i + 1], sums[1, i + 1] = total, squares
        flat = 2 * FLAT * (abs(mean) + norm)
        for i in range(hop):
            total, squares = sums_to[i] - sums[0, i], squares_to[i] - sums[1, i]
            if scale == ZSCORE:
                center = total * share
                spread = np.sqrt(abs(squares * share - center * center))
            elif scale == MINMAX:
                center, spread = low[row, i] - mean, high[row, i] - low[row, i]
            else:
                center, spread = -mean, 1.0
            own = squares - center * (2 * total - length * center)
            own -= SUM_ERROR * (norm * norm + length * center * center)
            shared = (products[row, i] + FFT_ERROR) * norm * query_norm - center * query_sum
            factor = 1 / spread
            bound = (own * factor - 2 * shared) * factor + query_norm * query_norm * (1 - SUM_ERROR)
            out[row, i] = bound if spread > flat and bound > 0 else 0.0
