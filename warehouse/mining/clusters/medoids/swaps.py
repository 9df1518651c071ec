"""The search behind PAM, CLARA and CLARANS: swap a medoid for another point while that lowers the cost.

As in FasterPAM (Schubert and Rousseeuw, 2021), one pass over the points evaluates a candidate against every medoid.
Distances are computed when they are needed, so no n × n matrix is built. `rows` are (points, features).
"""

from collections.abc import Iterable
from typing import Self

import numpy as np

from warehouse.engine.arrays import Floats, Integers
from warehouse.engine.compiled import ZERO, in_parallel, kernel
from warehouse.errors import DataError
from warehouse.mining.clusters.common.euclidean import fill_squared_distances
from warehouse.mining.clusters.common.features import sample_indexes
from warehouse.mining.clusters.common.space import MetricSpace

MAX_PAM_ROWS = 50_000
CANDIDATES_PER_BATCH = 256
BLOCK_ROWS = 2048  # in one call of the kernel
MIN_RELATIVE_GAIN = 1e-12  # less is rounding error


class SwapSearch:
    """Medoids among some points, with each point's nearest medoid and its distances to the nearest two."""

    def __init__(self, space: MetricSpace, rows: Floats, threads: int) -> None:
        self.space, self.rows, self.threads = space, rows, threads
        self.medoids: list[int] = []  # indexes into `rows`
        self.labels = np.zeros(len(rows), np.int64)  # indexes into `medoids`
        self.nearest, self.second_nearest = np.full(len(rows), np.inf), np.full(len(rows), np.inf)
        self.swap_count = 0

    @property
    def cost(self) -> float:
        return float(self.nearest.sum())

    def add_medoid(self, point: int) -> None:
        self.medoids.append(point)
        self._update_nearest(len(self.medoids) - 1, self._distances_from(point))

    def improve(self, candidates: Integers, max_failures: int) -> Self:
        """Cycles through the candidates, until `max_failures` in a row lower the cost by no swap."""
        position = failures = 0
        while failures < min(max_failures, len(candidates)):
            size = min(CANDIDATES_PER_BATCH, max_failures - failures, len(candidates))
            batch = candidates.take(np.arange(position, position + size), mode="wrap")
            position = (position + size) % len(candidates)
            changes = self._cost_changes(batch)
            gains = -changes.min(axis=1)
            promising = [label for label in np.argsort(-gains, kind="stable") if gains[label] > 0]
            swapped = [self._try_swap(label, int(batch[changes[label].argmin()])) for label in promising]
            failures = 0 if any(swapped) else failures + size
        return self

    def converge(self) -> Self:
        """Swaps until no swap helps. Points near a medoid are the likeliest to help, so they are tried first."""
        return self.improve(self.nearest.argsort(kind="stable"), len(self.rows))

    def _distances_from(self, point: int) -> Floats:
        distances: Floats = self.space.distances(self.rows[[point]].T, self.rows.T)[0]
        return distances

    def _update_nearest(self, label: int, distances: Floats) -> None:
        self.labels[distances < self.nearest] = label
        np.minimum(self.second_nearest, np.maximum(self.nearest, distances), out=self.second_nearest)
        np.minimum(self.nearest, distances, out=self.nearest)

    def _cost_changes(self, batch: Integers) -> Floats:
        """(medoids, candidates): what swapping the two would add to the cost."""
        candidates, count = self.rows[batch].T.copy(), len(self.rows)
        chunk_size = max(BLOCK_ROWS, count // 64)  # fixed by the input, so that sums do not depend on the thread count
        is_euclidean = self.space.metric == "euclidean"

        def evaluate_chunk(chunk: int) -> Floats:
            changes, scratch = np.zeros((len(self.medoids) + 1, len(batch))), np.empty(len(batch))
            for start in range(chunk, min(chunk + chunk_size, count), BLOCK_ROWS):
                block = slice(start, min(start + BLOCK_ROWS, chunk + chunk_size))
                precomputed = np.zeros((0, 0)) if is_euclidean else self.space.distances(self.rows[block].T, candidates)
                current = self.labels[block], self.nearest[block], self.second_nearest[block]
                _add_cost_changes(self.rows[block], candidates, precomputed, *current, changes, scratch)
            return changes

        chunks = in_parallel(evaluate_chunk, range(0, count, chunk_size), self.threads if count > BLOCK_ROWS else 1)
        changes: Floats = np.sum(chunks, axis=0)
        return np.asarray(changes[:-1] + changes[-1])

    def _try_swap(self, label: int, candidate: int) -> bool:
        """Makes a swap if it still lowers the cost, after the earlier swaps of its batch."""
        distances = self._distances_from(candidate)
        without_medoid = np.where(self.labels == label, self.second_nearest, self.nearest)
        if np.minimum(without_medoid, distances).sum() >= self.cost * (1 - MIN_RELATIVE_GAIN):
            return False
        points_to_reassign = np.flatnonzero(self._distances_from(self.medoids[label]) <= self.second_nearest)
        self.medoids[label] = candidate
        self._update_nearest(label, distances)
        for points in np.array_split(points_to_reassign, 1 + points_to_reassign.size * len(self.medoids) // 1_000_000):
            to_medoids = self.space.distances(self.rows[self.medoids].T, self.rows[points].T)
            self.labels[points], self.nearest[points] = to_medoids.argmin(axis=0), to_medoids.min(axis=0)
            to_medoids[self.labels[points], np.arange(points.size)] = np.inf
            self.second_nearest[points] = to_medoids.min(axis=0)
        self.swap_count += 1
        return True


class SwapSearches:
    """Starts swap searches over the same (features, points)."""

    def __init__(self, space: MetricSpace, points: Floats, threads: int) -> None:
        self.space, self.rows, self.threads = space, np.ascontiguousarray(points.T), threads

    def among(self, indexes: Integers) -> "SwapSearches":
        return SwapSearches(self.space, self.rows[indexes].T, self.threads)

    def start(self, k: int, random: np.random.Generator, medoids: Iterable[int] = ()) -> SwapSearch:
        """Starts from `medoids`, and draws more by their distance until there are k, or every point lies on one."""
        search = SwapSearch(self.space, self.rows, self.threads)
        for medoid in medoids:
            search.add_medoid(int(medoid))
        while len(search.medoids) < k and search.nearest.any():
            probabilities = search.nearest / search.cost if search.medoids else None
            search.add_medoid(int(random.choice(len(self.rows), p=probabilities)))
        return search

    def clara(self, k: int, random: np.random.Generator, samples: int, size: int | None = None) -> SwapSearch:
        """PAM on each sample, scored on all the points. A sample includes the best medoids so far."""
        best = None
        for _ in range(samples):
            sample = sample_indexes(len(self.rows), size or max(1000, 4 * k), random)
            sample = np.union1d(sample, best.medoids) if best else sample
            on_sample = self.among(sample).start(k, random).converge()
            on_all = self.start(k, random, sample[on_sample.medoids])
            on_all.swap_count = on_sample.swap_count
            best = best if best and best.cost <= on_all.cost else on_all
        assert best
        return best

    def pam(self, k: int, random: np.random.Generator, restarts: int) -> SwapSearch:
        if len(self.rows) > MAX_PAM_ROWS:
            raise DataError(
                f"pam compares every row with every other, and takes at most {MAX_PAM_ROWS:,} rows "
                f"(got {len(self.rows):,}). Use clara, which is quickest, or clarans, which searches further."
            )
        return self.clara(k, random, restarts).converge()


@kernel(fastmath={"contract", "nnan", "nsz"}, _nrt=False)
def _add_cost_changes(
    rows: Floats,
    candidates: Floats,
    precomputed: Floats,
    labels: Integers,
    nearest: Floats,
    second_nearest: Floats,
    changes: Floats,
    distances: Floats,
) -> None:
    """Adds how each row's cost would change if a candidate replaced a medoid.

    `changes` is (medoids + 1, candidates). Its last row is the change from adding the candidate, and the others
    are the further change from removing each medoid. Distances are Euclidean if `precomputed` is empty.
    """
    size, addition = candidates.shape[1], changes[len(changes) - 1]
    for row in range(len(rows)):
        if len(precomputed):
            for i in range(size):
                distances[i] = precomputed[row, i]
        else:
            fill_squared_distances(rows[row], candidates, ZERO, size, distances)
            for i in range(size):
                distances[i] = np.sqrt(distances[i])
        removal, first, second = changes[labels[row]], nearest[row], second_nearest[row]
        for i in range(size):
            addition[i] += min(distances[i] - first, 0.0)
            removal[i] += min(max(distances[i], first), second) - first
