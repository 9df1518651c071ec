"""What the three algorithms are given.

Each gives back a table of (codes, count). A pattern's codes are its items in order, each as twice
its number, plus one if it joins the step of the item before. Within a step, numbers rise.
"""

from dataclasses import dataclass

from warehouse.engine.render import Name
from warehouse.errors import DataError
from warehouse.mining.patterns.baskets import Baskets
from warehouse.mining.patterns.limit import TooMany
from warehouse.mining.sequences.gaps import Gap

LONGEST = 1000  # items in a pattern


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

    def check(self, patterns: int, longest: int) -> None:
        """Stops a search that has found too much."""
        if longest > LONGEST:
            raise DataError(f"A frequent pattern has more than {LONGEST:,} items, the limit. Set max_size.")
        if patterns > self.max_patterns:
            raise TooMany
