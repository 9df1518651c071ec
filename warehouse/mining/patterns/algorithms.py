"""Runs the chosen algorithm, at the threshold that was given or at one that yields the top patterns."""

from collections.abc import Callable
from dataclasses import replace

from warehouse.mining.patterns.apriori import TooLargeForJoins, apriori
from warehouse.mining.patterns.closed import closed
from warehouse.mining.patterns.eclat import eclat
from warehouse.mining.patterns.limit import TooMany, refusal
from warehouse.mining.patterns.search import ItemsetTable, Search


def find_itemsets(search: Search) -> ItemsetTable:
    """Raises `TooMany` past `max_patterns`."""
    if search.algorithm == "fpgrowth":
        from warehouse.mining.patterns.fpgrowth import fpgrowth

        return fpgrowth(search)
    if search.kind != "frequent":
        return closed(search)
    if search.algorithm != "apriori" or search.db.is_distributed:
        return eclat(search)
    try:
        return apriori(search)
    except TooLargeForJoins:
        note = "Plain joins would be too slow for this input, so Apriori's candidates were counted with bitmaps."
        return replace(eclat(search), notes=(note,))


def find_or_refuse(search: Search) -> ItemsetTable:
    try:
        return find_itemsets(search)
    except TooMany:
        raise _refusal(search, search.min_count) from None


def search_for_top(search: Search, full_groups: Callable[[Search, ItemsetTable], set[int]]) -> Search:
    """The search at which each group finds enough within `max_patterns`, or else all there is.

    The count is lowered by bisection. A group that has enough stays at its count while the others go on.
    """
    baskets, floor = search.baskets, search.min_count
    settled: dict[int, int] = {}

    def at(min_count: int) -> Search:
        return replace(
            search, min_count=min_count, raised_thresholds=baskets.raised_thresholds(settled) if settled else None
        )

    too_high, too_low = baskets.total + 1, floor - 1
    while too_high - too_low > 1:
        min_count = (too_high + too_low) // 2
        try:
            with baskets.trial():
                trial = at(min_count)
                full = full_groups(trial, find_itemsets(trial)) - settled.keys()
        except TooMany:
            too_low = min_count
            continue
        settled |= dict.fromkeys(full, min_count)
        if len(settled) == len(baskets.totals):
            return at(min_count)
        too_high, too_low = min_count, floor - 1 if full else too_low  # the group that overflowed may have settled
    if too_low >= floor:
        raise _refusal(search, too_low)
    return at(floor)


def _refusal(search: Search, failed: int) -> Exception:
    def count_at(min_count: int, max_patterns: int) -> int:
        with search.baskets.trial():
            return find_itemsets(replace(search, min_count=min_count, max_patterns=max_patterns)).count

    is_frequent = search.kind == "frequent"
    return refusal(
        "itemset" if is_frequent else "closed itemset",
        search.max_patterns,
        failed=failed,
        total=search.baskets.total,
        count_at=count_at,
        advice="Or set max_size, mine closed or maximal itemsets, or raise max_patterns." if is_frequent else "",
    )
