"""Chooses the number of clusters by the silhouette, on a sample of the points."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from warehouse.engine.arrays import Floats, Integers
from warehouse.mining.clusters.common.options import MAX_AUTO_K
from warehouse.mining.clusters.common.silhouette import silhouette

ALWAYS_TRIED = 20
PATIENCE = 6  # past that, the search goes on while the best k is among this many last tried
NATURAL_SILHOUETTE = 0.5  # below it, Kaufman and Rousseeuw (1990) call a structure weak, and perhaps artificial
MAX_NATURAL_SHARE = 0.95  # a larger cluster is the whole input less its outliers, which a silhouette always favours
MAX_SEGMENT_SHARE = 0.7
TOLERANCE = 0.02  # silhouettes that differ by less are as good as equal
FEW_CLUSTERS = 10
PRICE_OF_DOUBLING = 0.05  # the silhouette that twice as many clusters must gain, once there are more than a few


@dataclass(frozen=True)
class Trial:
    k: int
    silhouette: float
    largest_share: float

    @property
    def score(self) -> float:
        return self.silhouette - PRICE_OF_DOUBLING * max(math.log2(self.k / FEW_CLUSTERS), 0)


def dequantized(sample: Floats, rng: np.random.Generator) -> Floats:
    """Spreads each value of a feature half way to the nearest other, so that the steps of a count are no gaps.

    Flags and categories stay as they are, and so do points of which there are only a few.
    """
    if np.unique(sample, axis=1).shape[1] <= FEW_CLUSTERS:
        return sample
    spread = sample.copy()
    for feature in spread:
        values, indexes, counts = np.unique(feature, return_inverse=True, return_counts=True)
        if len(values) > 2:
            gaps = np.diff(values, prepend=-np.inf, append=np.inf)
            widths = np.minimum(gaps[:-1], gaps[1:]) * (counts > 1)
            feature += widths[indexes] * rng.uniform(-0.5, 0.5, len(feature))
    return spread


def choose_k(
    label: Callable[[int], Integers], distances: Floats, distinct_count: int, max_k: int | None, previous_k: int
) -> tuple[int, str]:
    """The k, and a note on it. `label(k)` clusters the points of the distance matrix.

    Rows that form no natural groups are still worth dividing. Their best silhouette is then nearly always that of two
    halves, which tell little, so the choice is among three to ten.
    """
    ceiling = min(max_k or MAX_AUTO_K, distinct_count)
    trials: list[Trial] = []
    for k in range(2, ceiling + 1):
        if not max_k and k > max(ALWAYS_TRIED, _best(trials).k + PATIENCE if trials else 0):
            break
        labels = label(k)
        trials.append(Trial(k, silhouette(distances, labels) or 0.0, np.bincount(labels).max() / len(labels)))

    candidates = [each for each in trials if each.largest_share <= MAX_NATURAL_SHARE] or trials
    chosen = _best(candidates)
    if is_natural := chosen.score >= NATURAL_SILHOUETTE:
        reason = f"of 2 to {trials[-1].k}, it separates the rows best"
    else:
        few = (each for each in trials if 2 < each.k <= FEW_CLUSTERS)
        candidates = [each for each in few if each.largest_share <= MAX_SEGMENT_SHARE] or candidates
        reason = "the rows form no natural groups, so this is one good way to divide them"
    as_good = [each for each in candidates if each.score >= _best(candidates).score - TOLERANCE]
    chosen = next((each for each in as_good if each.k == previous_k), chosen if is_natural else as_good[0])
    note = f"Chose k = {chosen.k}: {reason} (silhouette {chosen.silhouette:.2f})."
    if chosen.k == ceiling < distinct_count:
        note += " No more were tried, so more may fit better. Raise max_k, or set k."
    return chosen.k, note


def _best(trials: list[Trial]) -> Trial:
    return max(trials, key=lambda each: each.score)
