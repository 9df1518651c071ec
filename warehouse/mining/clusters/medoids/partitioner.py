"""Turns the medoids that a search finds into the result of `pam`, `clara` or `clarans`."""

from collections.abc import Callable

import numpy as np

from warehouse.engine.arrays import Floats, Integers
from warehouse.mining.clusters.common.partition import Centers, InMemoryPartitioner
from warehouse.mining.clusters.medoids.options import Medoids
from warehouse.mining.clusters.medoids.swaps import SwapSearch, SwapSearches
from warehouse.mining.method import Job, Result


class MedoidPartitioner(InMemoryPartitioner):
    def __init__(self, job: Job, options: Medoids, limit: int | None = None) -> None:
        super().__init__(job, options, options.metric, options.p, limit=limit, keep_values=True)
        self.searches = SwapSearches(self.space, self.points, self.features.threads)

    def label_sample(self, sample: Floats, k: int) -> Integers:
        searches = SwapSearches(self.space, sample, self.features.threads)
        return searches.start(k, np.random.default_rng(self.options.seed)).converge().labels

    def cluster(self, search: Callable[[int, np.random.Generator], SwapSearch]) -> Result:
        """`search` finds k medoids among all the points."""

        def fit(k: int) -> Centers:
            found = search(k, np.random.default_rng(self.options.seed))
            sizes = np.bincount(found.labels, minlength=len(found.medoids))
            return Centers(self.matrix.values[:, found.medoids], sizes, found.swap_count, converged=True)

        return self.result(*self.choose_centers(fit))
