"""Apriori and Eclat in SQL, one size of itemset at a time.

Pairs are counted by a self-join. From there on each itemset has a bitmap of its baskets. The bits number
only the baskets of its first and rarest item, so the bitmaps are short and dense even on sparse data.
Apriori counts the candidates whose subsets are all frequent. Eclat intersects all siblings.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import comb

from warehouse.engine.render import Name, Sql, compose
from warehouse.mining.patterns.limit import TooMany
from warehouse.mining.patterns.query import Found, Query

WORDS = range(4)  # words to a row: fewer rows to join
BITS = 63  # to a word, so that it is a positive bigint in any engine
ARRAY_BITS = 22  # pairs of up to 2,895 items
TRIES = 50  # candidates that one level may have for each pattern that the limit allows
SPARSE = 0.3  # auto picks Apriori where pruning leaves less than this share of the triples


def frequent(query: Query) -> Found:
    db = query.baskets.db
    levels = [single_items(query)]
    found = db.count(levels[0])
    counter = _Counter(query, prunes=query.algorithm == "apriori")
    while len(levels) != query.max_size and found <= query.limit:
        size = len(levels) + 1
        query.progress.update(f"{found:,} itemsets, counting those of {size} items")
        counts = query.sql("count_pairs", ordered=True) if size == 2 else counter.next_counts(levels)
        if not counts:
            break
        with pairs_in_an_array(query, size == 2):
            level = query.step("level", counts=counts, level=levels[-1], size=size, first_id=first_id(query, found))
        if not (added := db.count(level)):
            break
        levels.append(level)
        found += added
    if found > query.limit:
        raise TooMany
    sets = union(query, levels, "id, parent, item, size, count, items")
    if len(levels) > 3:  # rules read it many times, and each would plan the whole union
        sets = db.step("itemsets", compose("select * from {}", sets))
    return Found(sets, found, len(levels))


@dataclass
class _Counter:
    """Counts itemsets of three items and more. It holds what one level hands to the next."""

    query: Query
    prunes: bool
    bitmaps: Name | None = None
    others: Name | None = None  # the last level's subsets

    def next_counts(self, levels: list[Name]) -> Sql | None:
        """The query that counts the next level, if that has candidates."""
        query, size = self.query, len(levels) + 1
        shorter, level = levels[-2:]
        if not (siblings := _sibling_pairs(query, shorter, level, size)):
            return None
        candidates = None
        if self.prunes or size == 3:  # Eclat too makes bitmaps only for the pairs that a triple needs
            if query.roots is None:  # or else most subsets were never counted
                self.others = query.step("other_subsets", level=level, shorter=shorter, others=self.others)
            candidates = query.step("candidates", level=level, others=self.others, size=size)
            if not (tries := query.baskets.db.count(candidates)):
                return None
            self.prunes |= query.algorithm == "auto" and tries < SPARSE * siblings
        self.bitmaps = next_bitmaps(query, level, self.bitmaps, candidates)
        return count_bitmaps(query, self.bitmaps, candidates if self.prunes else None)


@contextmanager
def pairs_in_an_array(query: Query, of_items: bool) -> Iterator[None]:
    """Lets DuckDB count pairs of items without hashing. Pairs of longer itemsets would leave the array nearly empty.

    Apriori does without, since it runs on other engines too.
    """
    if query.algorithm == "apriori" or not of_items:
        yield
        return
    query.baskets.db.run(compose("set perfect_ht_threshold = {}", ARRAY_BITS))
    try:
        yield
    finally:
        query.baskets.db.run(Sql("reset perfect_ht_threshold"))


def single_items(query: Query) -> Name:
    db, baskets = query.baskets.db, query.baskets
    most = TRIES * query.limit
    if query.max_size != 1 and comb(db.count(baskets.items), 2) > most:
        sizes = compose("select count(*) as size from {} group by basket", baskets.contents)
        if comb(db.value(compose("select coalesce(max(size), 0) from ({}) as sizes", sizes)), 2) > most:
            raise TooMany
    return query.step("singles")


def first_id(query: Query, found: int) -> int:
    """Single items keep their own numbers as ids, so longer itemsets start above them all."""
    return query.baskets.item_count + found + 1


def next_bitmaps(
    query: Query, level: Name, shorter: Name | None, candidates: Name | None, *, ordered: bool = True
) -> Name:
    """The bitmaps of a level's itemsets that are still needed. Those of the level before are dropped."""
    template = "bitmaps" if shorter else "pair_bitmaps"
    bitmaps = query.step(
        template, level=level, shorter=shorter, candidates=candidates, ordered=ordered, words=WORDS, bits=BITS
    )
    if shorter:
        query.baskets.db.drop(shorter)
    return bitmaps


def count_bitmaps(query: Query, bitmaps: Name, candidates: Name | None) -> Sql:
    return query.sql("count_bitmaps", bitmaps=bitmaps, candidates=candidates, words=WORDS)


def union(query: Query, tables: list[Name], columns: str) -> Name:
    parts = (compose("select {} from {}", Sql(columns), table).text for table in tables)
    return query.baskets.db.view("itemsets_found", Sql("\nunion all\n".join(parts)))


def _sibling_pairs(query: Query, parents: Name, level: Name, size: int) -> int:
    """How many candidates the next level has before pruning. Raises if the search is bound to explode."""
    pairs, perfect = query.baskets.db.rows(query.sql("outlook", parents=parents, level=level))[0]
    # Any subset of the items that are in all of an itemset's baskets can be added to it.
    room = min(perfect, query.max_size - size + 2) if query.max_size else perfect
    certain = 0 if query.baskets.clashes else comb(perfect, min(room, perfect // 2))
    if certain > query.limit or pairs > TRIES * max(query.limit, 10**6):
        raise TooMany
    return int(pairs)
