"""What the three algorithms are given.

Each gives back a table of (codes, count). A pattern's codes are its items in order, each as twice
its number, plus one if it joins the step of the item before. Within a step, numbers rise.
"""

from dataclasses import dataclass

from warehouse.engine.render import Name, compose, render
from warehouse.engine.session import Session
from warehouse.errors import DataError
from warehouse.mining.patterns.baskets import Baskets
from warehouse.mining.patterns.limit import TooMany
from warehouse.mining.sequences.gaps import Gap

LONGEST = 1000  # items in a pattern
LONG = 1000  # rows in the average sequence, from which it takes long to find too many patterns


@dataclass(frozen=True)
class Search:
    lines: Name  # sequence, event (both from 1, rising together), …
    events: Name  # event, sequence, first_next, last_next, reach
    baskets: Baskets  # the numbered items, with each event as a basket
    gaps: dict[str, Gap | None]  # min_gap, max_gap and window
    min_count: int
    max_size: int
    max_patterns: int

    @property
    def is_bounded(self) -> bool:
        """Whether a step can come too late, so that a match's earliest end does not stand for the others."""
        return bool(self.gaps["max_gap"] or self.gaps["window"])

    def foresee(self, db: Session) -> None:
        """Stops a search of long sequences that must find too much, if two items alone show that."""
        size = self.max_patterns.bit_length()
        if any(self.gaps.values()) or self.max_size < size:
            return
        if db.value(compose("select count(*) >= {} * max(sequence) from {}", LONG, self.lines)):
            tables = {"coded": self.baskets.coded, "lines": self.lines}
            query = render("mining/sequences/alternating", **tables, second=self.baskets.item_count - 1, size=size)
            if db.value(query) >= self.min_count:
                raise TooMany

    def check(self, patterns: int, longest: int) -> None:
        """Stops a search that has found too much."""
        if longest > LONGEST:
            raise DataError(f"A frequent pattern has more than {LONGEST:,} items, the limit. Set max_size.")
        if patterns > self.max_patterns:
            raise TooMany
