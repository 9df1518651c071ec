"""Closed and maximal itemsets in SQL, without listing the frequent ones.

An itemset takes in at once every item that all its baskets hold. If one of those comes before its own
last item, another branch reaches the same closed itemset, and this one ends.
"""

from warehouse.engine.render import Name, compose
from warehouse.mining.patterns.levels import (
    count_bitmaps,
    first_id,
    next_bitmaps,
    pairs_in_an_array,
    single_items,
    union,
)
from warehouse.mining.patterns.limit import TooMany
from warehouse.mining.patterns.query import Found, Query


def closed(query: Query) -> Found:
    db = query.baskets.db
    level = db.view("roots", query.sql("closed_roots", singles=single_items(query)))
    counts, bitmaps = query.sql("count_pairs", ordered=False), None
    rounds: list[Name] = []
    found = numbered = 0
    while True:
        with pairs_in_an_array(query, not rounds):
            extensions = query.step("extensions", counts=counts, level=level)
        rounds.append(query.step("closures", level=level, extensions=extensions))
        found += db.count(rounds[-1])
        if found > query.limit:
            raise TooMany
        query.progress.update(f"{found:,} closed itemsets")
        level = query.step(
            "closed_level", closures=rounds[-1], extensions=extensions, first_id=first_id(query, numbered)
        )
        db.drop(extensions)
        size, growing = db.rows(compose("select count(*), count(case when grows then 1 end) from {}", level))[0]
        if not growing:
            break
        if growing > query.limit:
            raise TooMany
        numbered += size
        candidates = db.view("candidates", query.sql("closed_candidates", level=level))
        bitmaps = next_bitmaps(query, level, bitmaps, candidates, ordered=False)
        counts = count_bitmaps(query, bitmaps, candidates)
    sets = union(query, rounds, "id, item, cast(len(items) as integer) as size, count, items, is_maximal")
    if query.kind == "maximal":
        sets = db.view("maximal", compose("select * from {} where is_maximal", sets))
    return Found.of(db, sets)
