"""Pairs of items in SQL: their counts, and the bitmaps from which longer itemsets grow.

A self-join lists each basket's pairs, at a cost of the square of its size. So long baskets stay out of it.
Each item has a bit for each of those, and a pair's share of them is the bits that both items have.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import ceil, comb

from warehouse.engine.render import Name, Sql, compose
from warehouse.errors import DataError
from warehouse.mining.patterns.limit import TRIES, TooMany
from warehouse.mining.patterns.query import Query

WORDS = range(4)  # words to a row of a bitmap: fewer rows to join
BITS = 63  # to a word, so that it is a positive bigint in any engine
ARRAY_BITS = 22  # pairs of up to 2,895 items

# A basket is long with a twentieth of the frequent items, where a bit for every pair costs less than its own pairs.
LONG_SHARE, NEVER_LONG, ALWAYS_LONG = 0.05, 64, 2000
MOST_LONG = 128 * BITS
WORTHWHILE = 2_000_000  # pairs in the long baskets
MAX_PAIRS = 20_000_000_000


@dataclass(frozen=True)
class Pairs:
    query: Query
    short: Name  # basket, item
    long: Name | None = None  # item, baskets, word_0, word_1, …
    long_count: int = 0

    @classmethod
    def of(cls, query: Query, singles: Name) -> "Pairs":
        db, contents, items = query.baskets.db, query.baskets.contents, query.baskets.db.count(singles)
        if items < 0.8 * query.baskets.item_count:  # as in a trial at a higher threshold
            frequent = compose("select basket, item from {} where item in (select item from {})", contents, singles)
            contents = db.step("frequent_contents", frequent)
        if items <= NEVER_LONG:
            return cls(query, contents)

        cut, long_count, listed, saved = min(ALWAYS_LONG, max(NEVER_LONG, ceil(LONG_SHARE * items))), 0, 0, 0
        for size, baskets in db.rows(query.sql("basket_sizes", contents=contents)):
            long = min(baskets, MOST_LONG - long_count) if size >= cut else 0
            long_count += long
            saved += long * comb(size, 2)
            listed += (baskets - long) * comb(size, 2)
        _check(query, listed)
        if saved < max(WORTHWHILE, min(listed // 3, 25 * WORTHWHILE)):
            return cls(query, contents)
        places = query.step("long_baskets", contents=contents, count=long_count)
        short = compose("select * from {} where basket not in (select basket from {})", contents, places)
        bits = query.step("long_bits", contents=contents, places=places, words=_words(long_count), bits=BITS)
        return cls(query, db.step("short_contents", short), bits, long_count)

    def counts(self, *, ordered: bool) -> Sql:
        """A query for the frequent pairs: each once if `ordered`, and otherwise both ways round."""
        query = self.query
        counts = query.sql("count_pairs", contents=self.short, least=query.min_count - self.long_count, ordered=ordered)
        if not self.long:
            return counts
        alone = self._frequent_in_long(ordered) if self.long_count >= query.min_count else None
        return query.sql("add_long", counts=counts, alone=alone, long=self.long, words=_words(self.long_count))

    def bitmaps(self, level: Name, candidates: Name | None, *, ordered: bool) -> Name:
        """The bitmaps of the pairs that the candidates need."""
        return self.query.step(
            "pair_bitmaps",
            level=level,
            candidates=candidates,
            ordered=ordered,
            contents=self.short,
            long=self.long,
            long_words=_words(self.long_count),
            words=WORDS,
            bits=BITS,
        )

    @contextmanager
    def in_an_array(self) -> Iterator[None]:
        """Lets DuckDB count pairs without hashing. Apriori does without, since it runs on other engines too."""
        if self.query.algorithm == "apriori":
            yield
            return
        self.query.baskets.db.run(compose("set perfect_ht_threshold = {}", ARRAY_BITS))
        try:
            yield
        finally:
            self.query.baskets.db.run(Sql("reset perfect_ht_threshold"))

    def _frequent_in_long(self, ordered: bool) -> Name:
        """The pairs that need no short basket to be frequent."""
        query, db, words = self.query, self.query.baskets.db, _words(self.long_count)
        items = db.value(compose("select count(*) from {} where baskets >= {}", self.long, query.min_count))
        _check(query, comb(items, 2) * len(words) // len(WORDS))
        all_are_listed = ordered and not (query.baskets.layout.groups or query.baskets.clashes)
        most = query.limit * (1 if all_are_listed else TRIES)
        pairs = query.step("long_pairs", long=self.long, words=words, ordered=ordered, most=most + 1)
        if db.count(pairs) > most:
            raise TooMany
        return pairs


def _words(baskets: int) -> range:
    return range(ceil(baskets / BITS))


def _check(query: Query, pairs: int) -> None:
    if pairs > MAX_PAIRS and query.roots is None:
        raise DataError(
            f"Counting in SQL would go through {pairs:,} pairs of items, and the limit is {MAX_PAIRS:,}.\n"
            "Raise min_support, leave out the largest baskets with where, or set algorithm to fpgrowth."
        )
