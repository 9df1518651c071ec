"""Exact top-k search with an exclusion zone, which prunes by lower bounds to compute few distances."""

from collections.abc import Callable

import numpy as np

from warehouse.engine.arrays import Floats, Integers
from warehouse.engine.compiled import in_parallel

CHUNK_SIZE = 1 << 14  # candidates that a thread takes at once


def nearest(
    estimates: Floats,
    measure: Callable[[Integers, float], Floats],
    *,
    top: int,
    exclusion: int,
    are_lower_bounds: bool,
    threads: int = 1,
) -> tuple[Integers, Floats]:
    """The nearest candidate, then the nearest at least `exclusion` from it, and so on; with their distances.

    `estimates` has one value for each candidate. Infinity excludes it. Finite values only say where to look first,
    unless `are_lower_bounds`: then they prune too. `measure(candidates, limit)` gives the true distances, and may
    abandon those above the limit.
    """
    seeds = _seed_candidates(estimates, top, exclusion)
    limit = _distance_limit(seeds, measure(seeds, np.inf), top, exclusion)
    candidates = np.flatnonzero(estimates <= limit if are_lower_bounds and limit < np.inf else estimates < np.inf)
    kept, distances = np.empty(0, np.int64), np.empty(0)
    done, size = 0, 256
    while done < len(candidates):  # in growing rounds, each of which tightens the limit for the next
        batch = candidates[done : done + size]
        chunks = [batch[start : start + CHUNK_SIZE] for start in range(0, len(batch), CHUNK_SIZE)]
        # Each call ends before `limit` changes.
        measured = in_parallel(lambda chunk: measure(chunk, limit), chunks, min(threads, len(chunks)))  # noqa: B023
        kept, distances = np.concatenate([kept, batch]), np.concatenate([distances, *measured])
        close = np.flatnonzero(distances <= limit)
        # Each pick rules out fewer than 2 × exclusion others, so no more than these can matter.
        close = close[np.argsort(distances[close], kind="stable")[: 2 * exclusion * top]]
        kept, distances = kept[close], distances[close]
        done, size = done + size, min(4 * size, 32 * CHUNK_SIZE)
        if done < len(candidates):
            new_limit = _distance_limit(kept, distances, top, exclusion)
            if new_limit == 0:  # the remaining candidates could only tie, and ties go to the earlier one
                break
            limit = min(limit, new_limit)
    picks = _greedy_picks(kept, distances, top, exclusion)
    return kept[picks], distances[picks]


def _seed_candidates(estimates: Floats, top: int, exclusion: int) -> Integers:
    """The candidates to measure first: the lowest estimate in each of the best few blocks."""
    size = 2 * exclusion - 1
    whole = len(estimates) // size * size
    best = np.arange(0, whole, size)
    if size > 1:
        best += estimates[:whole].reshape(-1, size).argmin(axis=1)
    if len(best) > 3 * top:
        best = best[np.argpartition(estimates[best], 3 * top)[: 3 * top]]
    return best[estimates[best] < np.inf]


def _distance_limit(candidates: Integers, distances: Floats, top: int, exclusion: int) -> float:
    """An upper bound on the k-th distance. Picks are spaced so that no exclusion zone can cover two of them."""
    picks = _greedy_picks(candidates, distances, top, 2 * exclusion - 1)
    return float(distances[picks[-1]]) * (1 + 1e-9) if len(picks) == top else np.inf


def _greedy_picks(candidates: Integers, distances: Floats, top: int, exclusion: int) -> Integers:
    """The indexes of the greedy picks. Of equal distances, the earlier candidate wins."""
    order = np.lexsort((candidates, distances))
    if exclusion == 1:
        return order[:top]
    picks: list[int] = []
    taken: dict[int, int] = {}  # by block of `exclusion` candidates, which can hold only one pick
    for index, candidate in zip(order.tolist(), candidates[order].tolist(), strict=True):
        block = candidate // exclusion
        if all(abs(candidate - taken[near]) >= exclusion for near in (block - 1, block, block + 1) if near in taken):
            taken[block] = candidate
            picks.append(index)
            if len(picks) == top:
                break
    return np.array(picks, np.int64)
