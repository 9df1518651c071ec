"""Sequence rules, and the confidence that each would have by chance under the same gaps.

A match of the antecedent opens some events to the consequent: those within the gaps after it. By chance, the
consequent is in one of m such events with probability 1 - exp(-hazard × m^exponent). The hazard is its rate among all
events. The exponent is 1 for items placed at random, and less for an item that the same sequences repeat.
"""

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.mining.method import Job
from warehouse.mining.patterns.thresholds import at_least
from warehouse.mining.sequences.levelwise import Steps
from warehouse.mining.sequences.options import Sequences
from warehouse.mining.sequences.search import Search


def sequence_rules(job: Job, options: Sequences, search: Search, patterns: Name, decoded: Name, total: int) -> Sql:
    db, steps = job.db, Steps(job.db, search)
    is_confident = at_least("patterns.count", "antecedents.count", options.min_confidence)
    rules = steps.table("confident_rules", decoded=decoded, patterns=patterns, is_confident=is_confident)
    trie = steps.table("rule_prefixes", rules=rules, first_id=search.baskets.item_count + 1)

    occurrences, openings, rates = steps.item_occurrences, [], []
    for length in range(1, (db.value(compose("select max(len(codes)) from {}", trie)) or 1) + 1):
        job.progress.update(f"matching the rules' patterns of {length} items")
        level = db.view("rule_prefixes_of_one_length", compose("select * from {} where len(codes) = {}", trie, length))
        if length > 1:
            shorter = occurrences
            occurrences = steps.temporal_join(level, shorter, by_item=True, earliest_only=not search.is_bounded)
            db.drop(*([shorter] if length > 2 else []))
        openings.append(steps.table("open_events", level=level, occurrences=occurrences))
        rates.append(steps.table("event_counts", level=level, occurrences=occurrences))
    return render(
        "mining/sequences/rules",
        rules=rules,
        trie=trie,
        openings=openings,
        rates=rates,
        events=steps.events,
        total=total,
        min_lift=options.min_lift,
    )
