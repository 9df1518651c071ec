"""Compiled Euclidean distances. The loops take a block of points at a time, so that they vectorize.

Arrays reach the kernels as C-contiguous copies, since another memory layout would be compiled separately.
"""

import numpy as np

from warehouse.engine.arrays import Floats, Integers
from warehouse.engine.compiled import kernel

BLOCK_SIZE = 256


def squared_distances(points: Floats, centers: Floats) -> Floats:
    """From (features, points) and (features, centers), to (centers, points)."""
    result = np.empty((centers.shape[1], points.shape[1]))
    for center, row in zip(centers.T.copy(), result, strict=True):
        fill_squared_distances(center, points, 0, len(row), row)
    return result


def nearest_centers(points: Floats, centers: Floats) -> tuple[Integers, Floats]:
    """For each point, the index of the nearest centre and the squared distance to it. Ties go to the first."""
    labels, squared = np.empty(points.shape[1], np.int64), np.empty(points.shape[1])
    fill_nearest(np.ascontiguousarray(points), 0, centers.T.copy(), labels, squared, np.empty(BLOCK_SIZE))
    return labels, squared


@kernel(fastmath={"contract"}, _nrt=False)
def fill_squared_distances(center: Floats, points: Floats, start: int, size: int, out: Floats) -> None:
    """From one centre to the `size` points from `start` on. Four features at a time save loads and stores."""
    for i in range(size):
        out[i] = 0.0
    stop, width = start + size, len(center)
    for j in range(0, width - 3, 4):
        x0, x1 = points[j, start:stop], points[j + 1, start:stop]
        x2, x3 = points[j + 2, start:stop], points[j + 3, start:stop]
        c0, c1, c2, c3 = center[j], center[j + 1], center[j + 2], center[j + 3]
        for i in range(size):
            d0, d1, d2, d3 = x0[i] - c0, x1[i] - c1, x2[i] - c2, x3[i] - c3
            out[i] = out[i] + d0 * d0 + d1 * d1 + d2 * d2 + d3 * d3
    for j in range(width - width % 4, width):
        x0, c0 = points[j, start:stop], center[j]
        for i in range(size):
            out[i] += (x0[i] - c0) * (x0[i] - c0)


@kernel(_nrt=False)
def fill_nearest(
    points: Floats, offset: int, centers: Floats, labels: Integers, squared: Floats, scratch: Floats
) -> None:
    """Fills `labels` and `squared` for the points from `offset` on. Here `centers` is (centers, features)."""
    for start in range(0, len(labels), BLOCK_SIZE):
        size = min(BLOCK_SIZE, len(labels) - start)
        label, smallest = labels[start : start + size], squared[start : start + size]
        for i in range(size):
            label[i], smallest[i] = 0, np.inf
        for center in range(len(centers)):
            fill_squared_distances(centers[center], points, offset + start, size, scratch)
            for i in range(size):
                # No `if`: a conditional store compiles to a masked one, which is slow.
                label[i] = max(label[i], center * (scratch[i] < smallest[i]))
                smallest[i] = min(smallest[i], scratch[i])
