"""Counts pairs of items in SQL, and makes the bitmaps from which longer itemsets are counted.

A self-join lists each basket's pairs, at a cost of the square of its size. So long baskets stay out of it: each item
has a bit for each long basket, and a pair's count in those is the number of bits that both items have.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import ceil, comb

from warehouse.engine.render import Name, Sql, compose
from warehouse.errors import DataError
from warehouse.mining.patterns.limit import CANDIDATES_PER_PATTERN, TooMany
from warehouse.mining.patterns.search import Search

WORDS = range(4)  # the words in one row of a bitmap; several, so that there are fewer rows to join
BITS = 63  # in a word, so that it is a positive bigint in any engine
PERFECT_HASH_BITS = 22  # enough for the pairs of 2,895 items

# A basket is long with a twentieth of the frequent items, where a bit for every pair costs less than its own pairs.
LONG_SHARE, NEVER_LONG, ALWAYS_LONG = 0.05, 64, 2000  # that share, and bounds on the size that it gives
MAX_LONG_BASKETS = 128 * BITS
MIN_PAIRS_SAVED = 2_000_000  # with fewer pairs in the long baskets, all baskets go through the self-join
MAX_PAIRS = 20_000_000_000


@dataclass(frozen=True)
class Pairs:
    search: Search
    short_basket_items: Name  # basket, item
    long_bitmaps: Name | None = None  # item, baskets, word_0, word_1, …
    long_count: int = 0

    @classmethod
    def of(cls, search: Search, frequent_items: Name) -> "Pairs":
        db, basket_items, item_count = search.db, search.baskets.basket_items, search.db.count(frequent_items)
        if item_count < 0.8 * search.baskets.item_count:  # as in a trial at a higher threshold
            frequent = "select basket, item from {} where item in (select item from {})"
            basket_items = db.step("frequent_basket_items", compose(frequent, basket_items, frequent_items))
        if item_count <= NEVER_LONG:
            return cls(search, basket_items)

        long_size = min(ALWAYS_LONG, max(NEVER_LONG, ceil(LONG_SHARE * item_count)))
        long_count = joined_pairs = saved_pairs = 0
        for size, baskets in db.rows(search.sql("basket_sizes", basket_items=basket_items)):
            long = min(baskets, MAX_LONG_BASKETS - long_count) if size >= long_size else 0
            long_count += long
            saved_pairs += long * comb(size, 2)
            joined_pairs += (baskets - long) * comb(size, 2)
        _check_pair_count(search, joined_pairs)
        if saved_pairs < max(MIN_PAIRS_SAVED, min(joined_pairs // 3, 25 * MIN_PAIRS_SAVED)):
            return cls(search, basket_items)
        long_baskets = search.step("long_baskets", basket_items=basket_items, count=long_count)
        bitmaps = search.step(
            "long_basket_bitmaps",
            basket_items=basket_items,
            long_baskets=long_baskets,
            words=_words(long_count),
            bits=BITS,
        )
        short = compose("select * from {} where basket not in (select basket from {})", basket_items, long_baskets)
        return cls(search, db.step("short_basket_items", short), bitmaps, long_count)

    def counts(self, *, ordered: bool) -> Sql:
        """A query for the frequent pairs: each once if `ordered`, and otherwise both ways round."""
        search = self.search
        min_count = search.min_count - self.long_count
        counts = search.sql("pair_counts", basket_items=self.short_basket_items, min_count=min_count, ordered=ordered)
        if not self.long_bitmaps:
            return counts
        return search.sql(
            "all_pair_counts",
            counts=counts,
            long_basket_pairs=self._long_basket_pairs(ordered) if min_count <= 0 else None,
            long_bitmaps=self.long_bitmaps,
            shared_long_baskets=self._shared_long_baskets(),
        )

    def bitmaps(self, level: Name, candidates: Name | None, *, ordered: bool) -> Name:
        """The bitmaps of the pairs that the candidates need."""
        return self.search.step(
            "pair_bitmaps",
            level=level,
            candidates=candidates,
            ordered=ordered,
            basket_items=self.short_basket_items,
            long_bitmaps=self.long_bitmaps,
            long_words=_words(self.long_count),
            words=WORDS,
            bits=BITS,
        )

    @contextmanager
    def perfect_hashing(self) -> Iterator[None]:
        """Lets DuckDB count pairs in an array rather than a hash table."""
        self.search.db.run(compose("set perfect_ht_threshold = {}", PERFECT_HASH_BITS))
        try:
            yield
        finally:
            self.search.db.run(Sql("reset perfect_ht_threshold"))

    def _shared_long_baskets(self) -> Sql:
        return self.search.sql("shared_long_baskets", words=_words(self.long_count))

    def _long_basket_pairs(self, ordered: bool) -> Name:
        """The pairs that are frequent in the long baskets alone."""
        search, db = self.search, self.search.db
        items = db.value(compose("select count(*) from {} where baskets >= {}", self.long_bitmaps, search.min_count))
        _check_pair_count(search, comb(items, 2) * len(_words(self.long_count)) // len(WORDS))
        all_are_results = ordered and not (search.baskets.layout.groups or search.baskets.ancestor_pairs)
        max_pairs = search.max_patterns * (1 if all_are_results else CANDIDATES_PER_PATTERN)
        pairs = search.step(
            "long_basket_pairs",
            long_bitmaps=self.long_bitmaps,
            shared_long_baskets=self._shared_long_baskets(),
            ordered=ordered,
            max_rows=max_pairs + 1,
        )
        if db.count(pairs) > max_pairs:
            raise TooMany
        return pairs


def _words(baskets: int) -> range:
    return range(ceil(baskets / BITS))


def _check_pair_count(search: Search, pairs: int) -> None:
    if pairs > MAX_PAIRS and search.last_required_item is None:
        raise DataError(
            f"Counting in SQL would go through {pairs:,} pairs of items, and the limit is {MAX_PAIRS:,}.\n"
            "Raise min_support, leave out the largest baskets with where, or set algorithm to fpgrowth."
        )
