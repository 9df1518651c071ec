"""The input that GSP, SPADE and PrefixSpan share.

Each returns a table of (codes, count). `codes` lists a pattern's items in order. An item's code is twice its id,
plus 1 if it is in the same step as the item before it. Within a step, ids ascend.
"""

from dataclasses import dataclass

from warehouse.engine.render import Name, compose, render
from warehouse.engine.session import Session
from warehouse.errors import DataError
from warehouse.mining.patterns.baskets import Baskets
from warehouse.mining.patterns.limit import TooMany
from warehouse.mining.sequences.gaps import Gap

MAX_LENGTH = 1000  # items in a pattern
LONG_SEQUENCE = 1000  # from this average number of rows, a search is slow to reach max_patterns


@dataclass(frozen=True)
class Search:
    lines: Name  # columns: sequence, event (both numbered from 1, in the same order), …
    events: Name  # columns: event, sequence, first_next, last_next, window_end
    baskets: Baskets  # the numbered items, with each event as a basket
    gaps: dict[str, Gap | None]  # min_gap, max_gap and window
    min_count: int
    max_size: int
    max_patterns: int

    @property
    def is_bounded(self) -> bool:
        """Whether max_gap or window is set. If not, only a pattern's first occurrence in a sequence matters."""
        return bool(self.gaps["max_gap"] or self.gaps["window"])

    def precheck_limit(self, db: Session) -> None:
        """Fails early if long sequences are certain to hold more than max_patterns patterns.

        A sequence that alternates between two items 2n times contains all 2^n strings of n of them.
        """
        size = self.max_patterns.bit_length()
        if any(self.gaps.values()) or self.max_size < size:
            return
        if db.value(compose("select count(*) >= {} * max(sequence) from {}", LONG_SEQUENCE, self.lines)):
            tables = {"coded": self.baskets.encoded_lines, "lines": self.lines}
            query = render(
                "mining/sequences/alternating_sequences", **tables, second=self.baskets.item_count - 1, size=size
            )
            if db.value(query) >= self.min_count:
                raise TooMany

    def check_limits(self, patterns: int, longest: int) -> None:
        """Stops a search that has found too many patterns, or one that is too long."""
        if longest > MAX_LENGTH:
            raise DataError(f"A frequent pattern has more than {MAX_LENGTH:,} items, the limit. Set max_size.")
        if patterns > self.max_patterns:
            raise TooMany
