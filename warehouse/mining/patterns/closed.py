"""Closed and maximal itemsets in SQL, by LCM's prefix-preserving closure extension (Uno, Kiyomi and Arimura, 2004).

The frequent itemsets are never listed. An itemset is closed by adding its perfect extensions: the items that are in
all its baskets. If one of those comes before its own last item, another branch finds that closed itemset.
"""

from contextlib import nullcontext

from warehouse.engine.render import Name, compose
from warehouse.mining.patterns.eclat import bitmap_counts, first_id, next_bitmaps
from warehouse.mining.patterns.limit import TooMany
from warehouse.mining.patterns.pairs import Pairs
from warehouse.mining.patterns.search import ItemsetTable, Search


def closed(search: Search) -> ItemsetTable:
    db, frequent_items = search.db, search.step("frequent_items")
    level, pairs = search.view("closed_roots", frequent_items=frequent_items), Pairs.of(search, frequent_items)
    counts, bitmaps = pairs.counts(ordered=False), None
    rounds: list[Name] = []
    found = nodes = 0
    while True:
        with nullcontext() if rounds else pairs.perfect_hashing():
            extensions = search.step("frequent_extensions", counts=counts, level=level)
        rounds.append(search.step("closed_itemsets", level=level, extensions=extensions))
        found += db.count(rounds[-1])
        if found > search.max_patterns:
            raise TooMany
        search.progress.update(f"{found:,} closed itemsets")
        level = search.step(
            "closed_search_nodes", closed_itemsets=rounds[-1], extensions=extensions, first_id=first_id(search, nodes)
        )
        db.drop(extensions)
        size, extended = db.rows(compose("select count(*), count(case when is_extended then 1 end) from {}", level))[0]
        if not extended:
            break
        if extended > search.max_patterns:
            raise TooMany
        nodes += size
        candidates = search.view("closed_candidates", level=level)
        bitmaps = next_bitmaps(pairs, level, bitmaps, candidates, ordered=False)
        counts = bitmap_counts(search, bitmaps, candidates)
    columns = "id, item, cast(len(items) as integer) as size, count, items, is_maximal"
    table = search.union("all_closed_itemsets", rounds, columns)
    if search.kind == "maximal":
        table = db.view("maximal_itemsets", compose("select * from {} where is_maximal", table))
    return ItemsetTable.of(db, table)
