"""The compiled loops of k-means and k-medoids. They take points a block at a time, so they vectorize."""

import numpy as np

from warehouse.mining.compiled import in_parallel, kernel
from warehouse.mining.scaling.vectors import Floats, Integers

BLOCK = 256
PIECE = 1 << 16  # rows that a thread sums at a time; fixed, so that sums do not depend on the threads


def squares(points: Floats, centers: Floats) -> Floats:
    """The squared distances, with a row per centre."""
    each = np.empty((centers.shape[1], points.shape[1]))
    for center, row in zip(_rows(centers), each, strict=True):
        squares_from(center, points, 0, len(row), row)
    return each


def nearest(points: Floats, centers: Floats) -> tuple[Integers, Floats]:
    """For each point, the nearest centre and the square of its distance."""
    count = points.shape[1]
    labels, least = np.empty(count, np.int64), np.empty(count)
    _nearest(np.ascontiguousarray(points), 0, _rows(centers), labels, least, np.empty(BLOCK))
    return labels, least


def totals(points: Floats, weights: Floats, centers: Floats, threads: int) -> tuple[Floats, Floats, float]:
    """The weighted sum and the weight of the points nearest to each centre, and the cost."""
    by_row, count = _rows(centers), points.shape[1]

    def piece(start: int) -> Floats:
        sums = np.zeros((by_row.shape[0], by_row.shape[1] + 2))
        scratch = np.empty(BLOCK, np.int64), np.empty(BLOCK), np.empty(BLOCK)
        _totals(points, weights, start, min(start + PIECE, count), by_row, sums, *scratch)
        return sums

    sums = sum(in_parallel(piece, range(0, count, PIECE), threads if count > PIECE else 1), np.zeros(1)).T
    return sums[:-2], sums[-2], float(sums[-1].sum())


def _rows(points: Floats) -> Floats:
    return np.array(points.T, order="C")


@kernel(fastmath={"contract"}, _nrt=False)
def squares_from(point: Floats, others: Floats, start: int, size: int, out: Floats) -> None:
    """The squared distances from a point to `size` others. Four columns at a time save loads and stores."""
    for i in range(size):
        out[i] = 0.0
    stop, width = start + size, len(point)
    for j in range(0, width - 3, 4):
        a, b = others[j, start:stop], others[j + 1, start:stop]
        c, d = others[j + 2, start:stop], others[j + 3, start:stop]
        pa, pb, pc, pd = point[j], point[j + 1], point[j + 2], point[j + 3]
        for i in range(size):
            ga, gb, gc, gd = a[i] - pa, b[i] - pb, c[i] - pc, d[i] - pd
            out[i] = out[i] + ga * ga + gb * gb + gc * gc + gd * gd
    for j in range(width - width % 4, width):
        a, pa = others[j, start:stop], point[j]
        for i in range(size):
            out[i] += (a[i] - pa) * (a[i] - pa)


@kernel(_nrt=False)
def _nearest(points: Floats, first: int, centers: Floats, labels: Integers, squares: Floats, scratch: Floats) -> None:
    """Fills `labels` and `squares` for the points from `first` on."""
    for start in range(0, len(labels), BLOCK):
        size = min(BLOCK, len(labels) - start)
        label, least = labels[start : start + size], squares[start : start + size]
        for i in range(size):
            label[i], least[i] = 0, np.inf
        for center in range(len(centers)):
            squares_from(centers[center], points, first + start, size, scratch)
            for i in range(size):
                # Arithmetic, since a conditional store compiles to a masked one, which is slow.
                label[i] = max(label[i], center * (scratch[i] < least[i]))
                least[i] = min(least[i], scratch[i])


@kernel(_nrt=False)
def _totals(
    points: Floats,
    weights: Floats,
    first: int,
    last: int,
    centers: Floats,
    sums: Floats,
    labels: Integers,
    squares: Floats,
    scratch: Floats,
) -> None:
    """Adds to each centre's row of `sums`: its points, their weight and their cost."""
    width = len(points)
    for start in range(first, last, BLOCK):
        size = min(BLOCK, last - start)
        _nearest(points, start, centers, labels[:size], squares[:size], scratch)
        for i in range(size):
            at = np.uint64(start + i)  # unsigned, so that no index is checked for being negative
            row, weight = sums[np.uint64(labels[i])], weights[at]
            for j in range(width):
                row[j] += weight * points[j, at]
            row[width] += weight
            row[width + 1] += weight * squares[i]


@kernel(fastmath={"contract", "nnan", "nsz"}, _nrt=False)
def add_swap_costs(
    rows: Floats,
    candidates: Floats,
    given: Floats,
    labels: Integers,
    first: Floats,
    second: Floats,
    changes: Floats,
    scratch: Floats,
) -> None:
    """Adds what each row would gain or lose if a candidate replaced a medoid.

    `changes` has a column per candidate. Its last row holds whichever medoid goes; the others hold what
    the loss of that medoid adds. Distances are Euclidean, unless `given` has them.
    """
    size, shared = candidates.shape[1], changes[len(changes) - 1]
    for row in range(len(rows)):
        if len(given):
            for i in range(size):
                scratch[i] = given[row, i]
        else:
            squares_from(rows[row], candidates, 0, size, scratch)
            for i in range(size):
                scratch[i] = np.sqrt(scratch[i])
        own, near, next_near = changes[labels[row]], first[row], second[row]
        for i in range(size):
            shared[i] += min(scratch[i] - near, 0.0)
            own[i] += min(max(scratch[i], near), next_near) - near
