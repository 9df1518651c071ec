"""Closed and maximal itemsets in SQL, without listing the frequent ones.

An itemset takes in at once every item that all its baskets hold. If one of those comes before its own
last item, another branch reaches the same closed itemset, and this one ends.
"""

from contextlib import nullcontext

from warehouse.engine.render import Name, compose
from warehouse.mining.patterns.levels import count_bitmaps, first_id, next_bitmaps, union
from warehouse.mining.patterns.limit import TooMany
from warehouse.mining.patterns.pairs import Pairs
from warehouse.mining.patterns.query import Found, Query


def closed(query: Query) -> Found:
    db, singles = query.baskets.db, query.step("singles")
    level, pairs = db.view("roots", query.sql("closed_roots", singles=singles)), Pairs.of(query, singles)
    counts, bitmaps = pairs.counts(ordered=False), None
    rounds: list[Name] = []
    found = numbered = 0
    while True:
        with nullcontext() if rounds else pairs.in_an_array():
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
        bitmaps = next_bitmaps(pairs, level, bitmaps, candidates, ordered=False)
        counts = count_bitmaps(query, bitmaps, candidates)
    sets = union(query, rounds, "id, item, cast(len(items) as integer) as size, count, items, is_maximal")
    if query.kind == "maximal":
        sets = db.view("maximal", compose("select * from {} where is_maximal", sets))
    return Found.of(db, sets)
