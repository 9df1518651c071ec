"""k-means: restarts on a small weighted sample, and then the best of them refined on all the points."""

from dataclasses import dataclass, replace
from functools import cached_property
from types import ModuleType

import numpy as np

from warehouse.mining.clusters import plain
from warehouse.mining.compiled import in_parallel
from warehouse.mining.scaling.vectors import Floats

PLAIN_ROWS, PLAIN_WORK = 5000, 500_000  # up to these, NumPy is done before the compiler has loaded
ROWS_PER_CENTER = 128  # in the sample that restarts run on
GROWTH = 16  # from one sample to the next
PATIENCE, MOST_RELOCATED = 4, 256  # fruitless relocations in a row; the largest k that tries any
MOST_MOVES = 20  # of single points
LOYALTY = 1.01  # last run's centres stay unless others are cheaper by this factor


def arithmetic(rows: int, centers: int, width: int) -> ModuleType:
    """The module whose `squares`, `nearest` and `totals` suit a job of this size."""
    if rows <= PLAIN_ROWS and rows * centers * width <= PLAIN_WORK:
        return plain
    from warehouse.mining.clusters import kernels

    return kernels


@dataclass(frozen=True)
class Means:
    centers: Floats
    sizes: Floats
    cost: float
    iterations: int
    converged: bool


class Lloyd:
    """Fits any number of centres to the same points."""

    def __init__(self, points: Floats, max_iterations: int, tolerance: float, threads: int) -> None:
        self.points, self.max_iterations, self.threads = points, max_iterations, threads
        self.width, self.count = points.shape
        self.ones = np.ones(self.count)
        mean = points.sum(axis=1, keepdims=True) / max(self.count, 1)
        self.reach = arithmetic(self.count, 1, self.width).nearest(points, mean)[1]
        self.least_shift = tolerance * self.reach.sum() / max(points.size, 1)

    def fit(self, k: int, restarts: int, random: np.random.Generator, earlier: Floats | None = None) -> Means:
        steps = arithmetic(self.count, k, self.width)
        size = max(2048, min(ROWS_PER_CENTER * k, 16_384), 16 * k)
        points, weights = self._sample(size, random)
        starts = _seeds(steps, points, weights, k, restarts, random)
        fits = self._settle_each(steps, points, weights, starts)
        best = self._relocate(steps, points, weights, min(fits, key=lambda fit: fit.cost), random)
        if earlier is not None and earlier.shape[1] == k:
            again = self._settle(steps, points, weights, earlier, self.least_shift)
            best = again if again.cost <= best.cost * LOYALTY else best
        while (size := size * GROWTH) * 4 <= self.count:
            best = self._settle(steps, *self._sample(size, random), best.centers, self.least_shift)
        if self.count > PLAIN_ROWS:
            return self._settle(steps, self.points, self.ones, best.centers, self.least_shift)
        return self._polish(steps, best.centers)

    def _settle_each(self, steps: ModuleType, points: Floats, weights: Floats, starts: list[Floats]) -> list[Means]:
        """A thread takes a start, unless the points are so many that the threads share each one."""

        def settle(start: Floats) -> Means:
            return self._settle(steps, points, weights, start, self.least_shift)

        one_by_one = steps is plain or points.shape[1] > steps.PIECE
        return in_parallel(settle, starts, 1 if one_by_one else self.threads)

    def _relocate(
        self, steps: ModuleType, points: Floats, weights: Floats, best: Means, random: np.random.Generator
    ) -> Means:
        """Leaves a local minimum, by moving a centre that is little missed to where one is most wanted."""
        k, failures = best.centers.shape[1], 0
        while failures < min(k, PATIENCE) and 1 < k <= MOST_RELOCATED and best.cost:
            squares = steps.squares(points, best.centers)
            labels, first = squares.argmin(axis=0), squares.min(axis=0)
            squares[labels, np.arange(len(labels))] = np.inf
            missed = np.bincount(labels, (squares.min(axis=0) - first) * weights, k)
            running = (first * weights).cumsum()
            drawn = points[:, running.searchsorted(random.random(32) * running[-1])]
            costs = np.einsum("cp,p->c", np.minimum(steps.squares(points, drawn), first), weights)
            centers = best.centers.copy()
            centers[:, missed.argsort(kind="stable")[failures // 2]] = drawn[:, costs.argmin()]
            moved = self._settle(steps, points, weights, centers, self.least_shift)
            best, failures = (moved, 0) if moved.cost < best.cost * 0.999 else (best, failures + 1)
        return best

    def _polish(self, steps: ModuleType, centers: Floats) -> Means:
        """Settles few points for good. Then, as Hartigan does, moves single points while that pays."""
        means = self._settle(steps, self.points, self.ones, centers, 0)
        for _ in range(MOST_MOVES if steps is plain and means.converged and means.sizes.all() else 0):
            squares, sizes = plain.squares(self.points, means.centers), means.sizes
            labels, each = squares.argmin(axis=0), np.arange(self.count)
            saved = squares[labels, each] * (sizes / np.maximum(sizes - 1, 1))[labels]
            gains = saved - squares * (sizes / (sizes + 1))[:, None]
            gains[labels, each] = 0
            to, point = np.unravel_index(gains.argmax(), gains.shape)
            if gains[to, point] <= 1e-12 * means.cost:
                break
            centers, out = means.centers.copy(), labels[point]
            centers[:, to] += (self.points[:, point] - centers[:, to]) / (sizes[to] + 1)
            centers[:, out] -= (self.points[:, point] - centers[:, out]) / (sizes[out] - 1)
            moved = self._settle(steps, self.points, self.ones, centers, 0)
            if not moved.converged:
                break
            means = replace(moved, iterations=means.iterations + moved.iterations)
        return means

    @cached_property
    def _chances(self) -> tuple[Floats, Floats]:
        """How likely each point is to be drawn, and the running total of that."""
        chance = self.reach + (self.reach.mean() or 1)
        return chance, chance.cumsum()

    def _sample(self, size: int, random: np.random.Generator) -> tuple[Floats, Floats]:
        """Points and their weights. Far points are drawn more often, so a small, far cluster is not missed."""
        if self.count <= max(2 * size, PLAIN_ROWS):
            return self.points, self.ones
        chance, running = self._chances
        step = running[-1] / size
        drawn = running.searchsorted((np.arange(size) + random.random()) * step).clip(max=self.count - 1)
        return self.points.take(drawn, axis=1), step / chance[drawn]

    def _settle(self, steps: ModuleType, points: Floats, weights: Floats, centers: Floats, least_shift: float) -> Means:
        """Moves each centre to the mean of its points, until they stay."""
        iterations, converged = 0, False
        while not converged and iterations < self.max_iterations:
            iterations += 1
            sums, sizes, cost = steps.totals(points, weights, centers, self.threads)
            if sizes.all():
                moved = sums / sizes
                converged = bool(np.square(moved - centers).sum() <= least_shift)
            else:
                moved, converged = _refilled(steps, points, centers, sizes)
            centers = moved
        return Means(centers, sizes, cost, iterations, converged)


def _refilled(steps: ModuleType, points: Floats, centers: Floats, sizes: Floats) -> tuple[Floats, bool]:
    """Moves each centre that has no points to the farthest point. Also says if none was left to move to."""
    centers = centers.copy()
    squares = steps.nearest(points, centers)[1]
    exhausted = not squares.any()
    for empty in np.flatnonzero(sizes == 0):
        centers[:, empty] = points[:, squares.argmax()]
        squares = np.minimum(squares, steps.nearest(points, centers[:, [empty]])[1])
    return centers, exhausted


def _seeds(
    steps: ModuleType, points: Floats, weights: Floats, k: int, restarts: int, random: np.random.Generator
) -> list[Floats]:
    """Greedy k-means++, for all the restarts at once: each centre is the best of a few drawn by distance."""
    count, trials, each = points.shape[1], 2 + int(np.log(k)), np.arange(restarts)
    chosen = [random.choice(count, restarts, p=weights / weights.sum())]
    squares = steps.squares(points, points[:, chosen[0]])
    for _ in range(1, k):
        running = (squares * weights).cumsum(axis=1)
        marks = random.random((restarts, trials)) * running[:, -1:]
        drawn = np.array([row.searchsorted(at) for row, at in zip(running, marks, strict=True)])
        after = steps.squares(points, points[:, drawn.ravel()]).reshape(restarts, trials, count)
        np.minimum(after, squares[:, None], out=after)
        best = np.einsum("rtp,p->rt", after, weights).argmin(axis=1)
        chosen.append(drawn[each, best])
        squares = after[each, best]
    return [points[:, rows] for rows in np.transpose(chosen)]
