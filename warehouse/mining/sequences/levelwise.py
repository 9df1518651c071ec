"""GSP (Srikant and Agrawal, 1996) and SPADE (Zaki, 2001) as generated SQL.

Both work level by level. GSP prunes candidates and matches them against the events. SPADE joins the occurrence
lists (id-lists) of the level before. A level is a table of (id, codes, prefix, suffix, count): the frequent patterns
of one length, with the ids of the patterns that remain without the last item (prefix) and the first (suffix).
"""

from math import inf
from typing import Literal

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import DataError
from warehouse.mining.method import Job
from warehouse.mining.sequences.search import Search

MAX_PAIRS = 2_000_000_000  # of items that follow one another
MAX_CANDIDATES = 10_000_000  # of one length
LEVEL_COST, CANDIDATE_COST = 1_000_000, 200  # the fixed overhead of each, in joined rows
LONGER_PATTERN_FACTOR = 16  # the later levels of a search cost roughly this many times what its pairs do


class CostLimitExceeded(Exception):
    """The search would join more rows than its budget allows."""


def levelwise_search(job: Job, search: Search, algorithm: Literal["gsp", "spade"], budget: float = inf) -> Name:
    db = job.db
    steps = Steps(db, search, budget)
    levels = [steps.table("frequent_items", item_occurrences=steps.item_occurrences)]
    total, occurrences = db.count(levels[0]), steps.item_occurrences
    search.check_limits(total, 1)
    while len(levels) < search.max_size:
        length = len(levels) + 1
        job.progress.update(f"{total:,} patterns; trying length {length}")
        with db.scope() as keep:
            if length == 2:
                level = steps.pairs()
            elif algorithm == "gsp":
                candidates = steps.candidates(levels[-1], prune=True)
                level = steps.frequent(length, candidates, steps.match_against_events(candidates, levels))
            else:
                if length == 3:
                    occurrences = steps.temporal_join(levels[-1], occurrences)
                candidates = steps.candidates(levels[-1], prune=False)
                longer = steps.temporal_join(candidates, occurrences)
                db.drop(occurrences)
                level, occurrences = steps.frequent(length, candidates, longer), longer
            keep += [level, occurrences]
        if not (size := db.count(level)):
            break
        levels.append(level)
        total += size
        search.check_limits(total, length)
    return db.view("frequent_patterns", render("mining/sequences/all_levels", levels=levels))


class Steps:
    """The SQL steps of a search. An occurrence is (pattern, sequence, event, window_end): where a match ends."""

    def __init__(self, db: Session, search: Search, budget: float = inf) -> None:
        self.db, self.search = db, search
        self.budget = budget  # joined rows that may still be spent
        self.shared = {"bounded": search.is_bounded, "min_count": search.min_count}  # values for every template
        self.events = db.step("events", compose("select * from {}", search.events))
        self.item_occurrences = self.table("item_occurrences", coded=search.baskets.encoded_lines)
        # Costs are in joined rows. Joins match on blocks of events, to avoid scanning whole sequences.
        estimate = self._render("cost_estimate", item_occurrences=self.item_occurrences)
        [(self.shared["block_size"], self.pair_cost, candidate_cost)] = db.rows(estimate)
        self.candidate_cost = candidate_cost + CANDIDATE_COST

    def table(self, template: str, **values: object) -> Name:
        return self.db.step(template, self._render(template, **values))

    def view(self, template: str, **values: object) -> Name:
        return self.db.view(template, self._render(template, **values))

    def pairs(self) -> Name:
        if self.search.max_size > 2 and self.pair_cost * LONGER_PATTERN_FACTOR > self.budget:
            raise CostLimitExceeded
        self._spend(self.pair_cost)
        if self.pair_cost > MAX_PAIRS:
            raise DataError(
                f"The sequences hold about {self.pair_cost:,.0f} pairs of frequent items, and the limit in SQL is "
                f"{MAX_PAIRS:,}.\nRaise the threshold, narrow max_gap, or use algorithm prefixspan."
            )
        ranges = self.view("next_step_ranges", occurrences=self.item_occurrences)
        return self.table("frequent_pairs", item_occurrences=self.item_occurrences, next_step_ranges=ranges)

    def candidates(self, level: Name, *, prune: bool) -> Name:
        db, generated = self.db, self.view("generated_candidates", level=level)
        count_limit = int(min(MAX_CANDIDATES, self.budget / self.candidate_cost)) + 1
        count = db.value(compose("select count(*) from (select 1 from {} limit {})", generated, count_limit))
        self._spend(count * self.candidate_cost)
        if count > MAX_CANDIDATES:
            raise DataError(
                f"The search passes the limit of {MAX_CANDIDATES:,} candidates of one length.\n"
                "Raise the threshold, set max_size, or use algorithm prefixspan."
            )
        if not prune:
            return db.step("candidates", compose("select row_number() over () as id, * from {}", generated))
        subpatterns = self.view("subpatterns", patterns=generated, contiguous=self.search.gaps["max_gap"])
        return self.table("pruned_candidates", generated=generated, subpatterns=subpatterns, level=level)

    def temporal_join(
        self, candidates: Name, prefix_occurrences: Name, *, by_item: bool = False, earliest_only: bool = False
    ) -> Name:
        """Joins each prefix's occurrences with those of the suffix, or of the last item.

        `earliest_only` keeps one match in each sequence, unless the candidate's `last_step_grows`.
        """
        return self.table(
            "occurrences",
            candidates=candidates,
            prefix_occurrences=prefix_occurrences,
            next_step_ranges=self.view("next_step_ranges", occurrences=prefix_occurrences),
            suffix_occurrences=self.item_occurrences if by_item else prefix_occurrences,
            by_item=by_item,
            earliest_only=earliest_only,
        )

    def match_against_events(self, candidates: Name, levels: list[Name]) -> Name:
        """Matches candidates against the events an item at a time, sharing the work on common prefixes."""
        trie = [candidates]
        for level in reversed(levels[1:]):
            needed = compose("select * from {} where id in (select prefix from {})", level, trie[-1])
            trie.append(self.db.step("prefixes", needed))
        occurrences = self.item_occurrences
        for prefixes in reversed(trie):
            previous, occurrences = occurrences, self.temporal_join(prefixes, occurrences, by_item=True)
            if previous != self.item_occurrences:
                self.db.drop(previous)
        return occurrences

    def frequent(self, length: int, candidates: Name, occurrences: Name) -> Name:
        query = self._render("frequent_candidates", candidates=candidates, occurrences=occurrences)
        return self.db.step(f"frequent_patterns_of_{length}", query)

    def _spend(self, rows: float) -> None:
        self.budget -= LEVEL_COST + rows
        if self.budget < 0:
            raise CostLimitExceeded

    def _render(self, template: str, **values: object) -> Sql:
        return render(f"mining/sequences/{template}", events=self.events, **self.shared, **values)
