"""The search behind PAM, CLARA and CLARANS: swap a medoid for another point while that lowers the cost.

As in FasterPAM, one pass over the points prices a candidate against every medoid. Distances are worked
out as they are needed, so no n × n matrix is ever built.
"""

from collections.abc import Sequence

import numpy as np

from warehouse.mining.clusters import plain
from warehouse.mining.clusters.features import some
from warehouse.mining.clusters.partition import Centers, InMemory
from warehouse.mining.compiled import in_parallel
from warehouse.mining.scaling.vectors import Floats, Integers

CANDIDATES = 256  # priced together
PIECE = 2048  # rows that a thread prices at a time
PLAIN_PAIRS = 50_000_000  # of a row and a candidate, over every k that is tried; up to this, compiling would not pay
LEAST_GAIN = 1e-12  # as a share of the cost; less is rounding


class Search:
    """Medoids among some points, and each point's distance to its nearest two."""

    def __init__(self, searches: "Searches", rows: Floats, medoids: Sequence[int] | Integers) -> None:
        self.searches, self.space, self.rows = searches, searches.space, rows
        self.medoids = [int(each) for each in medoids]
        self.labels = np.zeros(len(rows), np.int64)
        self.first, self.second = np.full(len(rows), np.inf), np.full(len(rows), np.inf)
        self.swaps = 0
        for place, medoid in enumerate(self.medoids):
            self._admit(place, self._distances(medoid))

    @property
    def cost(self) -> float:
        return float(self.first.sum())

    def filled(self, k: int, random: np.random.Generator) -> "Search":
        """Adds medoids up to k, drawing far points more often, while any point is not on a medoid."""
        while len(self.medoids) < k and self.first.any():
            chances = self.first / self.cost if self.medoids else None
            self.medoids.append(int(random.choice(len(self.rows), p=chances)))
            self._admit(len(self.medoids) - 1, self._distances(self.medoids[-1]))
        return self

    def improved(self, candidates: Integers, patience: int) -> "Search":
        """Goes round the candidates until `patience` of them in a row bring no gain."""
        at = failures = 0
        while failures < min(patience, len(candidates)):
            size = min(CANDIDATES, patience - failures, len(candidates))
            block = candidates.take(np.arange(at, at + size), mode="wrap")
            at = (at + size) % len(candidates)
            changes = self._changes(block)
            gains = -changes.min(axis=1)
            hopeful = [place for place in np.argsort(-gains, kind="stable") if gains[place] > 0]
            swapped = [self._swap(place, int(block[changes[place].argmin()])) for place in hopeful]
            failures = 0 if any(swapped) else failures + size
        return self

    def settled(self) -> "Search":
        """Swaps until no swap helps. Points near a medoid are the likeliest to, so they go first."""
        return self.improved(self.first.argsort(kind="stable"), len(self.rows))

    def centers(self, partition: InMemory) -> Centers:
        sizes = np.bincount(self.labels, minlength=len(self.medoids))
        return Centers(partition.values[:, self.medoids], sizes, self.swaps, converged=True)

    def _distances(self, point: int) -> Floats:
        distances: Floats = self.space.distances(self.rows[[point]].T, self.rows.T)[0]
        return distances

    def _admit(self, place: int, distances: Floats) -> None:
        self.labels[distances < self.first] = place
        np.minimum(self.second, np.maximum(self.first, distances), out=self.second)
        np.minimum(self.first, distances, out=self.first)

    def _changes(self, block: Integers) -> Floats:
        """By medoid and candidate: what swapping them would add to the cost."""
        candidates = np.array(self.rows[block].T, order="C")
        count = len(self.rows)
        share = max(PIECE, count // 64)  # fixed by the input, so that sums do not depend on the threads

        def price(start: int) -> Floats:
            changes = np.zeros((len(self.medoids) + 1, len(block)))
            for first in range(start, min(start + share, count), PIECE):
                part = slice(first, min(first + PIECE, start + share))
                known = self.labels[part], self.first[part], self.second[part]
                self.searches.add_swap_costs(self.rows[part], candidates, known, changes)
            return changes

        pieces = in_parallel(price, range(0, count, share), self.searches.threads if count > PIECE else 1)
        changes: Floats = np.sum(pieces, axis=0)
        return np.asarray(changes[:-1] + changes[-1])

    def _swap(self, place: int, candidate: int) -> bool:
        """Makes a swap if it still helps, after the swaps that were priced with it."""
        distances = self._distances(candidate)
        without = np.where(self.labels == place, self.second, self.first)
        if np.minimum(without, distances).sum() >= self.cost * (1 - LEAST_GAIN):
            return False
        bereft = np.flatnonzero(self._distances(self.medoids[place]) <= self.second)
        self.medoids[place] = candidate
        self._admit(place, distances)
        for rows in np.array_split(bereft, 1 + bereft.size * len(self.medoids) // 1_000_000):
            to_medoids = self.space.distances(self.rows[self.medoids].T, self.rows[rows].T)
            self.labels[rows], self.first[rows] = to_medoids.argmin(axis=0), to_medoids.min(axis=0)
            to_medoids[self.labels[rows], np.arange(rows.size)] = np.inf
            self.second[rows] = to_medoids.min(axis=0)
        self.swaps += 1
        return True


class Searches:
    """Starts searches over the points of a partition. A round of them will price about `pairs`."""

    def __init__(self, partition: InMemory, pairs: int) -> None:
        self.space, self.threads = partition.space, partition.features.threads
        self.rows = np.ascontiguousarray(partition.points.T)
        options = partition.options
        self.is_small = pairs * (options.max_k - 1 if options.k == "auto" else 1) <= PLAIN_PAIRS

    def add_swap_costs(
        self, rows: Floats, candidates: Floats, known: tuple[Integers, Floats, Floats], changes: Floats
    ) -> None:
        """`known` has each row's medoid, and its distances to the nearest two."""
        if self.is_small:
            plain.add_swap_costs(self.space.distances(rows.T, candidates), *known, changes)
            return
        from warehouse.mining.clusters import kernels

        given = np.zeros((0, 0)) if self.space.metric == "euclidean" else self.space.distances(rows.T, candidates)
        kernels.add_swap_costs(rows, candidates, given, *known, changes, np.empty(candidates.shape[1]))

    def start(self, k: int, random: np.random.Generator, medoids: Sequence[int] | Integers = ()) -> Search:
        return Search(self, self.rows, medoids).filled(k, random)

    def best_of_samples(self, k: int, samples: int, size: int, random: np.random.Generator) -> Search:
        """CLARA: PAM on each sample, judged on all the points. A sample includes the best medoids so far."""
        best = None
        for _ in range(samples):
            drawn = some(len(self.rows), size, random)
            drawn = np.union1d(drawn, best.medoids) if best else drawn
            within = Search(self, self.rows[drawn], ()).filled(k, random).settled()
            overall = self.start(k, random, drawn[within.medoids])
            overall.swaps = within.swaps
            best = best if best and best.cost <= overall.cost else overall
        assert best
        return best
