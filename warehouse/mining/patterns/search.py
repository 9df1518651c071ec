"""Runs the algorithm that was asked for, at the threshold that was given or that gives the top patterns."""

from collections.abc import Callable
from dataclasses import replace

from warehouse.mining.patterns.closed import closed
from warehouse.mining.patterns.levels import frequent
from warehouse.mining.patterns.limit import TooMany, refusal
from warehouse.mining.patterns.query import Found, Query


def search(query: Query) -> Found:
    """Raises `TooMany` past the limit."""
    if query.algorithm == "fpgrowth":
        from warehouse.mining.patterns.fpgrowth import fpgrowth

        return fpgrowth(query)
    return frequent(query) if query.kind == "frequent" else closed(query)


def search_or_refuse(query: Query) -> Found:
    try:
        return search(query)
    except TooMany:
        raise _refusal(query, query.min_count) from None


def top_threshold(query: Query, is_enough: Callable[[Found], bool]) -> int:
    """A count at which a search fits the limit and finds enough, or else finds all there is."""
    too_few, too_many = query.baskets.total + 1, 0
    while too_few - too_many > 1:
        trial = (too_few + too_many) // 2
        try:
            with query.baskets.scope():
                if is_enough(search(replace(query, min_count=trial))):
                    return trial
            too_few = trial
        except TooMany:
            too_many = trial
    if too_many:
        raise _refusal(query, too_many)
    return 1


def _refusal(query: Query, failed: int) -> Exception:
    def count_at(min_count: int, limit: int) -> int:
        with query.baskets.scope():
            return search(replace(query, min_count=min_count, limit=limit)).count

    is_frequent = query.kind == "frequent"
    return refusal(
        "itemset" if is_frequent else "closed itemset",
        query.limit,
        failed=failed,
        total=query.baskets.total,
        count_at=count_at,
        advice="Or set max_size, mine closed or maximal itemsets, or raise max_patterns." if is_frequent else "",
    )
