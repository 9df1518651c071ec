"""Counts a known tree of itemsets in other baskets: new ones, or all of them after a sample."""

import math
from dataclasses import replace

from warehouse.engine.render import Name, compose
from warehouse.mining.patterns.levels import union
from warehouse.mining.patterns.limit import TooMany
from warehouse.mining.patterns.query import Found, Query
from warehouse.mining.patterns.search import search

CAUTION = 4  # standard deviations by which a sample's threshold is lowered


def recount(query: Query, tree: Found, contents: Name, *, border: bool = True) -> tuple[Name, int]:
    """The (id, count) of a tree's itemsets in `contents`, and the most baskets that any other itemset has.

    `contents` has basket, item and weight: 1, or -1 for a basket whose counts are to be taken back.
    """
    db = query.baskets.db
    counts, outside, cover = [], 0, None
    for size in range(1, tree.longest + 1 + (border and tree.longest != query.max_size)):
        query.progress.update(f"counting itemsets of {size} items")
        grown = db.view("grown", query.sql("grown", cover=cover, contents=contents))
        counts.append(query.step("recount", grown=grown, tree=tree.sets, size=size))
        most = db.value(compose("select max(gained) from {} where id is null", counts[-1]))
        outside = max(outside, most or 0)
        if size <= tree.longest:
            cover = query.step("grown_cover", grown=grown, tree=tree.sets, size=size)
    return union(query, counts, "id, count"), outside


def weighted(query: Query) -> Name:
    return query.baskets.db.view("weighted", compose("select *, 1 as weight from {}", query.baskets.contents))


def from_sample(query: Query, share: float, seed: int) -> Found | None:
    """Toivonen's method. Gives None if the sample has missed a frequent itemset, or is too small to help."""
    baskets, db = query.baskets, query.baskets.db
    lines = db.view("sample", query.sql("sample", share=share, seed=seed))
    expected = query.min_count * share
    least = max(1, math.floor(expected - CAUTION * math.sqrt(expected * (1 - share))))
    try:
        tree = search(replace(query, baskets=replace(baskets, lines=lines), min_count=least, roots=None))
    except TooMany:
        return None
    counts, outside = recount(query, tree, weighted(query))
    if outside >= query.min_count:
        return None
    return Found.of(db, query.step("recounted", tree=tree.sets, counts=counts, adds=False, least=query.min_count))


def with_subsets(query: Query, found: Found) -> Found:
    """Adds what a search for wanted items skips and rules need: the itemsets' parts without those items."""
    db = query.baskets.db
    last_id = db.value(compose("select coalesce(max(id), 0) from {}", found.sets))
    wanted = db.view("wanted", compose("select * from {} where items[1] <= {}", found.sets, query.roots))
    tails = Found.of(db, query.step("tails", wanted=wanted, last_id=last_id))
    counts, _ = recount(query, tails, weighted(query), border=False)
    counted = query.step("recounted", tree=tails.sets, counts=counts, adds=False, least=1)
    return Found.of(db, union(query, [wanted, counted], "id, parent, item, size, count, items"))
