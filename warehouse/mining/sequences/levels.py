"""GSP and SPADE as generated SQL. Both go level by level, and differ in how they count candidates.

A level is a table of (id, codes, prefix, suffix, count): the patterns of one length, each with the
ids of the patterns that are left without its last item, and without its first.
"""

from dataclasses import dataclass
from math import inf
from typing import Literal

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import DataError
from warehouse.mining.method import Job
from warehouse.mining.sequences.search import Search

MAX_PAIRS = 2_000_000_000  # of items that follow one another
MAX_CANDIDATES = 10_000_000  # of one length
LEVEL_COST, CANDIDATE_COST = 1_000_000, 200  # what each takes on any input, in joined rows


class OverBudget(Exception):
    """The next level would take more joined rows than the search was allowed."""


def level_by_level(job: Job, search: Search, algorithm: Literal["gsp", "spade"], budget: float = inf) -> Name:
    db = job.db
    joins = _Joins.start(db, search, budget)
    levels = [db.step("level_1", render("mining/sequences/singles", singles=joins.singles))]
    total, occurrences = db.count(levels[0]), joins.singles
    search.check(total, 1)
    while len(levels) < search.max_size:
        length = len(levels) + 1
        job.progress.update(f"{total:,} patterns; trying length {length}")
        with db.scope() as keep:
            if length == 2:
                level = joins.pairs()
            elif algorithm == "gsp":
                candidates = joins.candidates(levels[-1], prune=True)
                level = joins.frequent(length, candidates, joins.afresh(candidates, levels))
            else:
                if length == 3:
                    occurrences = joins.extend(levels[-1], occurrences)
                candidates = joins.candidates(levels[-1], prune=False)
                longer = joins.extend(candidates, occurrences)
                db.drop(occurrences)
                level, occurrences = joins.frequent(length, candidates, longer), longer
            keep += [level, occurrences]
        if not (size := db.count(level)):
            break
        levels.append(level)
        total += size
        search.check(total, length)
    return db.view("patterns", render("mining/sequences/all_levels", levels=levels))


@dataclass
class _Joins:
    """The steps. Occurrences are rows of (pattern, sequence, event, reach): where matches end."""

    db: Session
    search: Search
    events: Name
    singles: Name
    width: int  # of a block of events
    pair_cost: float
    candidate_cost: float
    budget: float  # what is left of it

    @classmethod
    def start(cls, db: Session, search: Search, budget: float) -> "_Joins":
        events = db.step("event_ranges", compose("select * from {}", search.events))
        query = render(
            "mining/sequences/first_occurrences", coded=search.baskets.coded, events=events, min_count=search.min_count
        )
        singles = db.step("item_occurrences", query)
        effort = render("mining/sequences/effort", events=events, singles=singles, bounded=search.is_bounded)
        [(width, pair_cost, candidate_cost)] = db.rows(effort)
        return cls(db, search, events, singles, width, pair_cost, candidate_cost + CANDIDATE_COST, budget)

    def pairs(self) -> Name:
        self._spend(self.pair_cost)
        if self.pair_cost > MAX_PAIRS:
            raise DataError(
                f"The sequences hold about {self.pair_cost:,.0f} pairs of frequent items, and the limit in SQL is "
                f"{MAX_PAIRS:,}.\nRaise the threshold, narrow max_gap, or use algorithm prefixspan."
            )
        query = self._render("pairs", singles=self.singles, openings=self._openings(self.singles))
        return self.db.step("level_2", query)

    def candidates(self, level: Name, *, prune: bool) -> Name:
        db, search = self.db, self.search
        overlaps = db.view("overlaps", self._render("overlaps", level=level))
        enough = int(min(MAX_CANDIDATES, self.budget / self.candidate_cost)) + 1
        count = db.value(compose("select count(*) from (select 1 from {} limit {})", overlaps, enough))
        self._spend(count * self.candidate_cost)
        if count > MAX_CANDIDATES:
            raise DataError(
                f"The search passes the limit of {MAX_CANDIDATES:,} candidates of one length.\n"
                "Raise the threshold, set max_size, or use algorithm prefixspan."
            )
        if not prune:
            return db.step("candidates", compose("select row_number() over () as id, * from {}", overlaps))
        shorter = db.view("shorter", self._render("shorter", patterns=overlaps, contiguous=search.gaps["max_gap"]))
        return db.step("candidates", self._render("candidates", overlaps=overlaps, shorter=shorter, level=level))

    def extend(self, candidates: Name, heads: Name, *, by_item: bool = False) -> Name:
        """Joins each prefix's occurrences with those of the suffix, or of the last item."""
        query = self._render(
            "extend",
            candidates=candidates,
            heads=heads,
            openings=self._openings(heads),
            tails=self.singles if by_item else heads,
            by_item=by_item,
        )
        return self.db.step("occurrences", query)

    def afresh(self, candidates: Name, levels: list[Name]) -> Name:
        """Matches candidates against the events an item at a time, sharing the work on common prefixes."""
        trie = [candidates]
        for level in reversed(levels[1:]):
            needed = compose("select * from {} where id in (select prefix from {})", level, trie[-1])
            trie.append(self.db.step("prefixes", needed))
        occurrences = self.singles
        for prefixes in reversed(trie):
            shorter, occurrences = occurrences, self.extend(prefixes, occurrences, by_item=True)
            if shorter != self.singles:
                self.db.drop(shorter)
        return occurrences

    def frequent(self, length: int, candidates: Name, occurrences: Name) -> Name:
        return self.db.step(f"level_{length}", self._render("frequent", candidates=candidates, occurrences=occurrences))

    def _spend(self, rows: float) -> None:
        self.budget -= LEVEL_COST + rows
        if self.budget < 0:
            raise OverBudget

    def _openings(self, occurrences: Name) -> Name:
        return self.db.view("openings", self._render("openings", occurrences=occurrences, events=self.events))

    def _render(self, template: str, **values: object) -> Sql:
        shared = {"bounded": self.search.is_bounded, "min_count": self.search.min_count, "width": self.width}
        return render(f"mining/sequences/{template}", **shared, **values)
