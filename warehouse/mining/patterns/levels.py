"""Apriori and Eclat in SQL, one size of itemset at a time.

From pairs on, each itemset has a bitmap of its baskets. The bits number
only the baskets of its first and rarest item, so the bitmaps are short and dense even on sparse data.
Apriori counts the candidates whose subsets are all frequent. Eclat intersects all siblings.
"""

from dataclasses import dataclass
from functools import partial
from math import comb

from warehouse.engine.render import Name, Sql, compose
from warehouse.mining.patterns.limit import TRIES, TooMany
from warehouse.mining.patterns.pairs import WORDS, Pairs
from warehouse.mining.patterns.query import Found, Query

SPARSE = 0.3  # auto picks Apriori where pruning leaves less than this share of the triples


def frequent(query: Query) -> Found:
    db = query.baskets.db
    levels = [query.step("singles")]
    found, counter = db.count(levels[0]), None
    while len(levels) != query.max_size and found <= query.limit:
        query.progress.update(f"{found:,} itemsets, counting those of {len(levels) + 1} items")
        counter = counter or _Counter(Pairs.of(query, levels[0]), prunes=query.algorithm == "apriori")
        level = counter.next_level(levels, first_id(query, found))
        if not level or not (added := db.count(level)):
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
    """Holds what one level hands to the next."""

    pairs: Pairs
    prunes: bool
    bitmaps: Name | None = None
    others: Name | None = None  # the last level's subsets

    def next_level(self, levels: list[Name], first_id: int) -> Name | None:
        """The frequent itemsets of one more item, if there are candidates."""
        step = partial(self.pairs.query.step, "level", level=levels[-1], size=len(levels) + 1, first_id=first_id)
        if len(levels) == 1:
            with self.pairs.in_an_array():
                return step(counts=self.pairs.counts(ordered=True))
        counts = self._counts(levels[-2], levels[-1], len(levels) + 1)
        return step(counts=counts) if counts else None

    def _counts(self, shorter: Name, level: Name, size: int) -> Sql | None:
        query = self.pairs.query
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
        self.bitmaps = next_bitmaps(self.pairs, level, self.bitmaps, candidates)
        return count_bitmaps(query, self.bitmaps, candidates if self.prunes else None)


def first_id(query: Query, found: int) -> int:
    """Single items keep their own numbers as ids, so longer itemsets start above them all."""
    return query.baskets.item_count + found + 1


def next_bitmaps(
    pairs: Pairs, level: Name, shorter: Name | None, candidates: Name | None, *, ordered: bool = True
) -> Name:
    """The bitmaps of a level's itemsets that are still needed. Those of the level before are dropped."""
    if not shorter:
        return pairs.bitmaps(level, candidates, ordered=ordered)
    bitmaps = pairs.query.step("bitmaps", level=level, shorter=shorter, candidates=candidates, words=WORDS)
    pairs.query.baskets.db.drop(shorter)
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
