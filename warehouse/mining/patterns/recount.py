"""Counts a given prefix tree of itemsets in other baskets: new ones, or all of them after a sample."""

import math
from dataclasses import replace

from warehouse.engine.render import Name, compose
from warehouse.mining.patterns.algorithms import find_itemsets
from warehouse.mining.patterns.limit import TooMany
from warehouse.mining.patterns.search import ItemsetTable, Search

SAMPLE_MARGIN = 4  # standard deviations by which a sample's threshold is lowered


def recount(search: Search, tree: ItemsetTable, basket_items: Name, *, border: bool = True) -> tuple[Name, int]:
    """The (id, count) of a tree's itemsets in `basket_items`, and the highest count in its negative border.

    The negative border is the itemsets just outside the tree. No other itemset outside it has a higher count.
    `basket_items` has basket, item and weight: 1, or -1 for a basket whose counts are to be subtracted.
    """
    counts, max_border_count, occurrences = [], 0, None
    for size in range(1, tree.max_size + 1 + (border and tree.max_size != search.max_size)):
        search.progress.update(f"counting itemsets of {size} items")
        extended = search.view("extended_occurrences", occurrences=occurrences, basket_items=basket_items)
        counts.append(search.step("tree_counts", extended=extended, tree=tree.table, size=size))
        highest = search.db.value(compose("select max(added_count) from {} where id is null", counts[-1]))
        max_border_count = max(max_border_count, highest or 0)
        if size <= tree.max_size:
            occurrences = search.step("occurrences", extended=extended, tree=tree.table, size=size)
    return search.union("all_tree_counts", counts, "id, count"), max_border_count


def from_sample(search: Search, share: float, seed: int) -> ItemsetTable | None:
    """Toivonen's method ("Sampling Large Databases for Association Rules", 1996).

    Returns None if the sample has missed a frequent itemset, or is too small to help.
    """
    sample = replace(search.baskets, lines=search.view("sample", share=share, seed=seed))
    expected = search.min_count * share
    min_count = max(1, math.floor(expected - SAMPLE_MARGIN * math.sqrt(expected * (1 - share))))
    try:
        tree = find_itemsets(replace(search, baskets=sample, min_count=min_count, last_required_item=None))
    except TooMany:
        return None
    counts, max_border_count = recount(search, tree, _all_baskets(search))
    if max_border_count >= search.min_count:
        return None
    return ItemsetTable.of(search.db, _with_counts(search, tree, counts, search.min_count))


def with_subsets(search: Search, found: ItemsetTable) -> ItemsetTable:
    """Adds what a search for required items skips and rules need: the itemsets' subsets without those items."""
    db = search.db
    last_id = db.value(compose("select coalesce(max(id), 0) from {}", found.table))
    required = compose("select * from {} where items[1] <= {}", found.table, search.last_required_item)
    itemsets = db.view("itemsets_with_required_items", required)
    uncounted = search.sql("uncounted_subsets", itemsets=itemsets)
    tree = ItemsetTable.of(db, search.step("prefix_tree", "uncounted_subsets", itemsets=uncounted, last_id=last_id))
    counts, _ = recount(search, tree, _all_baskets(search), border=False)
    table = search.union("itemsets_and_subsets", [itemsets, _with_counts(search, tree, counts, 1)])
    return replace(ItemsetTable.of(db, table), is_textbook=found.is_textbook, notes=found.notes)


def _all_baskets(search: Search) -> Name:
    weighted = compose("select *, 1 as weight from {}", search.baskets.basket_items)
    return search.db.view("weighted_basket_items", weighted)


def _with_counts(search: Search, tree: ItemsetTable, counts: Name, min_count: int) -> Name:
    return search.step("recounted_itemsets", tree=tree.table, counts=counts, add_to_counts=False, min_count=min_count)
