"""Chooses the number of clusters by the silhouette, on a sample of the points."""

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


@dataclass(frozen=True)
class Trial:
    k: int
    silhouette: float
    largest_share: float


def choose_k(
    label: Callable[[int], Integers], distances: Floats, distinct_count: int, max_k: int | None, previous_k: int
) -> tuple[int, str]:
    """The k, and a note on it. `label(k)` clusters the points of the distance matrix.

    Rows that form no natural groups are still worth dividing. Their best silhouette is then nearly always that of two
    halves, which tell little, so the choice is among three or more.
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
    if is_natural := chosen.silhouette >= NATURAL_SILHOUETTE:
        reason = f"of 2 to {trials[-1].k}, it separates the rows best"
    else:
        candidates = [each for each in trials if each.k > 2 and each.largest_share <= MAX_SEGMENT_SHARE] or candidates
        reason = "the rows form no natural groups, so this is one good way to divide them"
    as_good = [each for each in candidates if each.silhouette >= _best(candidates).silhouette - TOLERANCE]
    chosen = next((each for each in as_good if each.k == previous_k), chosen if is_natural else as_good[0])
    note = f"Chose k = {chosen.k}: {reason} (silhouette {chosen.silhouette:.2f})."
    if chosen.k == ceiling < distinct_count:
        note += " No more were tried, so more may fit better. Raise max_k, or set k."
    return chosen.k, note


def _best(trials: list[Trial]) -> Trial:
    return max(trials, key=lambda each: each.silhouette)
