"""The exact nearest candidates, measuring as few as possible."""

from collections.abc import Callable

import numpy as np

from warehouse.mining.compiled import in_parallel
from warehouse.mining.series.timeline import Floats, Integers

PIECE = 1 << 14


def nearest(
    estimates: Floats,
    measure: Callable[[Integers, float], Floats],
    *,
    top: int,
    gap: int,
    bounding: bool,
    threads: int = 1,
) -> tuple[Integers, Floats]:
    """The nearest candidate, then the nearest at least `gap` from it, and so on; with their distances.

    An infinite estimate bars a candidate. The others say where to look first and, if `bounding`, are
    never above the distance. `measure` may give up on the distances that exceed its second argument.
    """
    seeds = _promising(estimates, top, gap)
    limit = _limit(seeds, measure(seeds, np.inf), top, gap)
    candidates = np.flatnonzero(estimates <= limit if bounding and limit < np.inf else estimates < np.inf)
    kept, distances = np.empty(0, np.int64), np.empty(0)
    done, size = 0, 256
    while done < len(candidates):  # in growing rounds, each of which tightens the limit for the next
        batch = candidates[done : done + size]
        pieces = [batch[start : start + PIECE] for start in range(0, len(batch), PIECE)]
        # Each call ends before `limit` changes.
        measured = in_parallel(lambda piece: measure(piece, limit), pieces, min(threads, len(pieces)))  # noqa: B023
        kept, distances = np.concatenate([kept, batch]), np.concatenate([distances, *measured])
        close = np.flatnonzero(distances <= limit)
        # Each pick rules out fewer than 2 × gap others, so no more than these can matter.
        close = close[np.argsort(distances[close], kind="stable")[: 2 * gap * top]]
        kept, distances = kept[close], distances[close]
        done, size = done + size, min(4 * size, 32 * PIECE)
        if done < len(candidates):
            reached = _limit(kept, distances, top, gap)
            if reached == 0:  # what is left could only tie, and comes later
                break
            limit = min(limit, reached)
    picks = _apart(kept, distances, top, gap)
    return kept[picks], distances[picks]


def _promising(estimates: Floats, top: int, gap: int) -> Integers:
    """The best candidate in each of the best few blocks."""
    size = 2 * gap - 1
    whole = len(estimates) // size * size
    best = np.arange(0, whole, size)
    if size > 1:
        best += estimates[:whole].reshape(-1, size).argmin(axis=1)
    if len(best) > 3 * top:
        best = best[np.argpartition(estimates[best], 3 * top)[: 3 * top]]
    return best[estimates[best] < np.inf]


def _limit(candidates: Integers, distances: Floats, top: int, gap: int) -> float:
    """A distance that the last pick cannot exceed: no pick can rule out two candidates this far apart."""
    picks = _apart(candidates, distances, top, 2 * gap - 1)
    return float(distances[picks[-1]]) * (1 + 1e-9) if len(picks) == top else np.inf


def _apart(candidates: Integers, distances: Floats, top: int, gap: int) -> Integers:
    """The indexes of the greedy picks. Of equal distances, the earlier candidate wins."""
    order = np.lexsort((candidates, distances))
    if gap == 1:
        return order[:top]
    picks: list[int] = []
    taken: dict[int, int] = {}  # by block of `gap` candidates, which can hold only one pick
    for index, candidate in zip(order.tolist(), candidates[order].tolist(), strict=True):
        block = candidate // gap
        if all(abs(candidate - taken[near]) >= gap for near in (block - 1, block, block + 1) if near in taken):
            taken[block] = candidate
            picks.append(index)
            if len(picks) == top:
                break
    return np.array(picks, np.int64)
