"""k-means by Lloyd's algorithm (Lloyd, 1982), seeded by greedy k-means++ (Arthur and Vassilvitskii, 2007).

The restarts run on a weighted sample, a lightweight coreset (Bachem, Lucic and Krause, 2018). Local search improves
the best of them, which is then refined on larger samples and at last on all the points.

Points are (features, points), and centres are (features, clusters).
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from warehouse.engine.arrays import Floats, Integers
from warehouse.engine.compiled import in_parallel, kernel
from warehouse.mining.clusters.common.euclidean import BLOCK_SIZE, fill_nearest, nearest_centers, squared_distances

SAMPLE_ROWS_PER_CENTER = 128
SAMPLE_GROWTH = 16  # from one sample to the next
MAX_UNSAMPLED_ROWS = 5000  # a sample of so few points is all of them
MAX_K_FOR_LOCAL_SEARCH = 256
MAX_FAILED_RELOCATIONS = 4  # in a row
MAX_HARTIGAN_MOVES = 20
WARM_START_TOLERANCE = 1.01  # the previous run's centres win unless their inertia is higher by this factor
CHUNK_SIZE = 1 << 16  # points that a thread sums at a time; fixed, so that sums do not depend on the thread count


@dataclass(frozen=True)
class Fit:
    centers: Floats
    sizes: Floats
    inertia: float
    iterations: int
    converged: bool


class Lloyd:
    """Fits any number of centres to the same points."""

    def __init__(self, points: Floats, max_iterations: int = 300, tolerance: float = 1e-4, threads: int = 1) -> None:
        self.points, self.max_iterations, self.threads = points, max_iterations, threads
        self.count = points.shape[1]
        self.unit_weights = np.ones(self.count)
        mean = points.sum(axis=1, keepdims=True) / max(self.count, 1)
        self.squared_to_mean = nearest_centers(points, mean)[1]
        self.variance = float(self.squared_to_mean.sum() / max(points.size, 1))  # the mean over the features
        self.min_shift = tolerance * self.variance

    def fit(self, k: int, restarts: int, random: np.random.Generator, warm_start: Floats | None = None) -> Fit:
        size = max(2048, min(SAMPLE_ROWS_PER_CENTER * k, 16_384), 16 * k)
        points, weights = self._sample(size, random)
        starts = _kmeans_plus_plus(points, weights, k, restarts, random)
        threads = 1 if len(weights) > CHUNK_SIZE else self.threads  # above that, each run uses the threads itself
        fits = in_parallel(lambda start: self._run(points, weights, start, self.min_shift), starts, threads)
        best = self._relocate_centers(points, weights, min(fits, key=lambda fit: fit.inertia), random)
        if warm_start is not None and warm_start.shape[1] == k:
            warm = self._run(points, weights, warm_start, self.min_shift)
            best = warm if warm.inertia <= best.inertia * WARM_START_TOLERANCE else best
        best = self._move_single_points(points, weights, best.centers)
        while len(weights) < self.count:
            size *= SAMPLE_GROWTH
            points, weights = self._sample(size, random) if 4 * size <= self.count else (self.points, self.unit_weights)
            best = self._run(points, weights, best.centers, self.min_shift)
        return best

    def _run(self, points: Floats, weights: Floats, centers: Floats, min_shift: float) -> Fit:
        """Lloyd's iterations: moves each centre to the mean of its points, until the squared moves are small."""
        iterations, converged = 0, False
        while not converged and iterations < self.max_iterations:
            iterations += 1
            sums, sizes, inertia = cluster_sums(points, weights, centers, self.threads)
            if sizes.all():
                moved = sums / sizes
                converged = bool(np.square(moved - centers).sum() <= min_shift)
            else:
                moved, converged = _reseed_empty_clusters(points, centers, sizes)
            centers = moved
        return Fit(centers, sizes, inertia, iterations, converged)

    def _relocate_centers(self, points: Floats, weights: Floats, best: Fit, random: np.random.Generator) -> Fit:
        """Escapes a local minimum by relocating the centre whose removal raises inertia least."""
        k, failures = best.centers.shape[1], 0
        while failures < min(k, MAX_FAILED_RELOCATIONS) and 1 < k <= MAX_K_FOR_LOCAL_SEARCH and best.inertia:
            squared = squared_distances(points, best.centers)
            labels, to_nearest = squared.argmin(axis=0), squared.min(axis=0)
            squared[labels, np.arange(len(labels))] = np.inf
            removal_costs = np.bincount(labels, (squared.min(axis=0) - to_nearest) * weights, k)
            cumulative = (to_nearest * weights).cumsum()
            candidates = points[:, cumulative.searchsorted(random.random(32) * cumulative[-1])]
            inertias = np.einsum("cp,p->c", np.minimum(squared_distances(points, candidates), to_nearest), weights)
            centers = best.centers.copy()
            centers[:, removal_costs.argsort(kind="stable")[failures // 2]] = candidates[:, inertias.argmin()]
            trial = self._run(points, weights, centers, self.min_shift)
            best, failures = (trial, 0) if trial.inertia < best.inertia * 0.999 else (best, failures + 1)
        return best

    def _move_single_points(self, points: Floats, weights: Floats, centers: Floats) -> Fit:
        """Converges fully, and then moves one point at a time while inertia falls (Hartigan and Wong, 1979)."""
        best, indexes = self._run(points, weights, centers, 0), np.arange(len(weights))
        if not (best.converged and best.sizes.all() and len(best.sizes) <= MAX_K_FOR_LOCAL_SEARCH):
            return best
        for _ in range(MAX_HARTIGAN_MOVES):
            squared, sizes = squared_distances(points, best.centers), best.sizes
            labels = squared.argmin(axis=0)
            remaining = sizes[labels] - weights  # in a point's cluster, once it has left
            removal_gains = squared[labels, indexes] * sizes[labels] / np.where(remaining > 0, remaining, np.inf)
            gains = (removal_gains - squared * sizes[:, None] / (sizes[:, None] + weights)) * weights
            gains[labels, indexes] = 0
            target, point = np.unravel_index(gains.argmax(), gains.shape)
            if gains[target, point] <= 1e-12 * best.inertia:
                break
            centers, source, weight = best.centers.copy(), labels[point], weights[point]
            centers[:, target] += (points[:, point] - centers[:, target]) * weight / (sizes[target] + weight)
            centers[:, source] -= (points[:, point] - centers[:, source]) * weight / remaining[point]
            trial = self._run(points, weights, centers, 0)
            if not trial.converged:
                break
            best = replace(trial, iterations=best.iterations + trial.iterations)
        return best

    @cached_property
    def _importance(self) -> tuple[Floats, Floats]:
        """Each point's relative probability of being sampled, and the cumulative sum of those."""
        importance = self.squared_to_mean + (self.squared_to_mean.mean() or 1)
        return importance, importance.cumsum()

    def _sample(self, size: int, random: np.random.Generator) -> tuple[Floats, Floats]:
        """Points and their weights. Distant points are drawn more often, so a small, distant cluster is not missed."""
        if self.count <= max(2 * size, MAX_UNSAMPLED_ROWS):
            return self.points, self.unit_weights
        importance, cumulative = self._importance
        step = cumulative[-1] / size
        drawn = cumulative.searchsorted((np.arange(size) + random.random()) * step).clip(max=self.count - 1)
        return self.points.take(drawn, axis=1), step / importance[drawn]


def _reseed_empty_clusters(points: Floats, centers: Floats, sizes: Floats) -> tuple[Floats, bool]:
    """Moves the centre of each empty cluster to the farthest point. Also says whether all points lay on centres."""
    centers = centers.copy()
    squared = nearest_centers(points, centers)[1]
    is_exact = not squared.any()
    for empty in np.flatnonzero(sizes == 0):
        centers[:, empty] = points[:, squared.argmax()]
        squared = np.minimum(squared, nearest_centers(points, centers[:, [empty]])[1])
    return centers, is_exact


def _kmeans_plus_plus(
    points: Floats, weights: Floats, k: int, restarts: int, random: np.random.Generator
) -> list[Floats]:
    """The initial centres of all restarts at once. Each is the best of a few candidates drawn by squared distance."""
    count, trials, each_restart = points.shape[1], 2 + int(np.log(k)), np.arange(restarts)
    chosen = [random.choice(count, restarts, p=weights / weights.sum())]
    to_nearest = squared_distances(points, points[:, chosen[0]])  # (restarts, points)
    for _ in range(1, k):
        cumulative = (to_nearest * weights).cumsum(axis=1)
        draws = random.random((restarts, trials)) * cumulative[:, -1:]
        candidates = np.array([row.searchsorted(draw) for row, draw in zip(cumulative, draws, strict=True)])
        with_candidate = squared_distances(points, points[:, candidates.ravel()]).reshape(restarts, trials, count)
        np.minimum(with_candidate, to_nearest[:, None], out=with_candidate)
        best = np.einsum("rtp,p->rt", with_candidate, weights).argmin(axis=1)
        chosen.append(candidates[each_restart, best])
        to_nearest = with_candidate[each_restart, best]
    return [points[:, indexes] for indexes in np.transpose(chosen)]


def cluster_sums(points: Floats, weights: Floats, centers: Floats, threads: int) -> tuple[Floats, Floats, float]:
    """For each centre, the weighted sum of the points nearest to it and their total weight. And the inertia."""
    center_rows, count = centers.T.copy(), points.shape[1]

    def sum_chunk(start: int) -> Floats:
        sums = np.zeros((len(center_rows), len(points) + 2))
        buffers = np.empty(BLOCK_SIZE, np.int64), np.empty(BLOCK_SIZE), np.empty(BLOCK_SIZE)
        _accumulate(points, weights, start, min(start + CHUNK_SIZE, count), center_rows, sums, *buffers)
        return sums

    chunks = in_parallel(sum_chunk, range(0, count, CHUNK_SIZE), threads if count > CHUNK_SIZE else 1)
    sums = sum(chunks, np.zeros(1)).T
    return sums[:-2], sums[-2], float(sums[-1].sum())


@kernel(_nrt=False)
def _accumulate(
    points: Floats,
    weights: Floats,
    start: int,
    stop: int,
    centers: Floats,
    sums: Floats,
    labels: Integers,
    squared: Floats,
    scratch: Floats,
) -> None:
    """Adds to each centre's row of `sums`: the features of its points, then their weight, then their inertia."""
    width = len(points)
    for block in range(start, stop, BLOCK_SIZE):
        size = min(BLOCK_SIZE, stop - block)
        fill_nearest(points, block, centers, labels[:size], squared[:size], scratch)
        for i in range(size):
            point = np.uint64(block + i)  # unsigned, so that numba skips its check for negative indexes
            row, weight = sums[np.uint64(labels[i])], weights[point]
            for j in range(width):
                row[j] += weight * points[j, point]
            row[width] += weight
            row[width + 1] += weight * squared[i]
