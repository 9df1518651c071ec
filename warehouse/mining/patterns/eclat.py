"""Eclat (Zaki, "Scalable Algorithms for Association Mining", 2000) in SQL, one size of itemset at a time.

From pairs on, each itemset has a bitmap of its baskets. The bits number only the baskets of its first and rarest item,
so the bitmaps are short and dense even on sparse data. Eclat intersects the bitmaps of all siblings. With Apriori's
pruning, only those of candidates whose subsets are all frequent are intersected.
"""

from dataclasses import dataclass
from functools import partial
from math import comb

from warehouse.engine.render import Name, Sql, compose
from warehouse.mining.patterns.limit import CANDIDATES_PER_PATTERN, TooMany
from warehouse.mining.patterns.pairs import WORDS, Pairs
from warehouse.mining.patterns.search import ItemsetTable, Search, level_name

PRUNING_THRESHOLD = 0.3  # auto goes on pruning if that leaves less than this share of the candidate triples


def eclat(search: Search) -> ItemsetTable:
    db = search.db
    levels = [search.step("frequent_items")]
    found, counter = db.count(levels[0]), None
    while len(levels) != search.max_size and found <= search.max_patterns:
        search.progress.update(f"{found:,} itemsets, counting those of {len(levels) + 1} items")
        counter = counter or _LevelCounter(search, Pairs.of(search, levels[0]), prunes=search.algorithm == "apriori")
        level = counter.next_level(levels, first_id(search, found))
        if not level or not (added := db.count(level)):
            break
        levels.append(level)
        found += added
    if found > search.max_patterns:
        raise TooMany
    if len(levels) <= 3:
        return ItemsetTable(search.union("frequent_itemsets", levels), found, len(levels))
    # Rules read the itemsets many times, and each read would plan the whole union.
    stored = db.step("frequent_itemsets", compose("select * from {}", search.union("all_levels", levels)))
    return ItemsetTable(stored, found, len(levels))


@dataclass
class _LevelCounter:
    """Holds the tables that one level passes to the next."""

    search: Search
    pairs: Pairs
    prunes: bool
    bitmaps: Name | None = None
    other_subsets: Name | None = None

    def next_level(self, levels: list[Name], first_id: int) -> Name | None:
        """The frequent itemsets of one more item, if there are candidates."""
        size = len(levels) + 1
        label = level_name("frequent", size)
        step = partial(self.search.step, "next_level", label, level=levels[-1], size=size, first_id=first_id)
        if size == 2:
            with self.pairs.perfect_hashing():
                return step(counts=self.pairs.counts(ordered=True))
        counts = self._counts(levels[-2], levels[-1], size)
        return step(counts=counts) if counts else None

    def _counts(self, shorter: Name, level: Name, size: int) -> Sql | None:
        search = self.search
        if not (sibling_pairs := _count_sibling_pairs(search, shorter, level, size)):
            return None
        candidates = None
        if self.prunes or size == 3:  # Eclat too makes bitmaps only for the pairs that a triple needs
            if search.last_required_item is None:  # otherwise most subsets were never counted
                self.other_subsets = search.step(
                    "other_subsets", level=level, shorter=shorter, other_subsets=self.other_subsets
                )
            candidates = search.step(
                "candidates", level_name("candidate", size), level=level, other_subsets=self.other_subsets, size=size
            )
            if not (candidate_count := search.db.count(candidates)):
                return None
            self.prunes |= search.algorithm == "auto" and candidate_count < PRUNING_THRESHOLD * sibling_pairs
        self.bitmaps = next_bitmaps(self.pairs, level, self.bitmaps, candidates)
        return bitmap_counts(search, self.bitmaps, candidates if self.prunes else None)


def first_id(search: Search, found: int) -> int:
    """Single items keep their own numbers as ids, so longer itemsets start above them all."""
    return search.baskets.item_count + found + 1


def next_bitmaps(
    pairs: Pairs, level: Name, shorter: Name | None, candidates: Name | None, *, ordered: bool = True
) -> Name:
    """The bitmaps of a level's itemsets that are still needed. Those of the level before are dropped."""
    if not shorter:
        return pairs.bitmaps(level, candidates, ordered=ordered)
    bitmaps = pairs.search.step("bitmaps", level=level, shorter=shorter, candidates=candidates, words=WORDS)
    pairs.search.db.drop(shorter)
    return bitmaps


def bitmap_counts(search: Search, bitmaps: Name, candidates: Name | None) -> Sql:
    return search.sql("bitmap_counts", bitmaps=bitmaps, candidates=candidates, words=WORDS)


def _count_sibling_pairs(search: Search, parents: Name, level: Name, size: int) -> int:
    """How many candidates the next level has before pruning. Raises if the search is certain to pass its limit."""
    pairs, perfect = search.db.rows(search.sql("sibling_counts", parents=parents, level=level))[0]
    # Any subset of an itemset's perfect extensions (the items in all its baskets) can be added to it.
    addable = min(perfect, search.max_size - size + 2) if search.max_size else perfect
    certain = 0 if search.baskets.ancestor_pairs else comb(perfect, min(addable, perfect // 2))
    if certain > search.max_patterns or pairs > CANDIDATES_PER_PATTERN * max(search.max_patterns, 10**6):
        raise TooMany
    return int(pairs)
