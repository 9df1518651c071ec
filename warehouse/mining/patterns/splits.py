"""Splits itemsets into rules, and selects among them. Itemsets are ids here, so every join is on integers."""

from dataclasses import dataclass
from math import comb

from warehouse.engine.render import Name, Sql, compose
from warehouse.errors import DataError, counted
from warehouse.mining.patterns import listing
from warehouse.mining.patterns.levels import union
from warehouse.mining.patterns.mine import Mined
from warehouse.mining.patterns.rule_options import Rules
from warehouse.mining.patterns.thresholds import at_least

COLUMNS = "itemset, antecedent, consequent, count, antecedent_count, consequent_count"


@dataclass(frozen=True)
class Splits:
    rules: Name  # COLUMNS, with grp, total, and perhaps value and p_adjusted
    itemsets: Name


def split(mined: Mined, options: Rules) -> Splits:
    query, db, sets = mined.query, mined.query.baskets.db, mined.found.sets
    subsets = query.step("subsets", sets=sets, longest=mined.found.longest)
    wholes = sets if options.kind == "frequent" else query.step("of_kind", sets=sets, subsets=subsets, options=options)
    chosen = listing.chosen(query, wholes)
    confident = at_least("count", "antecedent_count", options.min_confidence)
    if options.is_negative:
        absences = query.step("absences", sets=sets, cover=query.sql("cover", sets=sets), options=options)
        rules = db.view("confident", compose("select * from {} where {}", absences, confident))
        tests = db.count(absences)
    else:
        rules = _confident_rules(mined, options, subsets, confident)
        tests = _possible_rules(mined, options, chosen) if options.significance else 0
    redundant = None if options.redundant else _redundant(mined, rules, subsets)
    selected = query.sql(
        "selected",
        rules=rules,
        sets=sets,
        chosen=chosen,
        redundant=redundant,
        options=options,
        lifted=options.min_lift and at_least("count * total", "antecedent_count * consequent_count", options.min_lift),
    )
    kept = db.view("selected", selected)
    if options.significance:
        kept = query.step("significant", rules=kept, tests=tests, options=options, columns=Sql(COLUMNS))
    if not options.both_directions:
        kept = query.step("one_direction", rules=kept)
    return Splits(kept, chosen)


def _confident_rules(mined: Mined, options: Rules, subsets: Name, confident: Sql) -> Name:
    """Moves one item at a time to the right. That never raises confidence, so only confident rules go on."""
    query, db = mined.query, mined.query.baskets.db
    rounds: list[Name] = []
    found = 0
    for size in range(1, max(2, min(mined.found.longest, (options.max_consequent or 2**30) + 1))):
        query.progress.update(f"{found:,} rules, finding those with {counted(size, 'item')} on the right")
        rules = query.step(
            "rules_grown",
            shorter=rounds[-1] if rounds else None,
            subsets=subsets,
            sets=mined.found.sets,
            confident=confident,
            barred=options.not_consequent,
            room=options.max_patterns - found + 1,
        )
        rounds.append(rules)
        added = db.count(rules)
        found += added
        if found > options.max_patterns:
            raise DataError(
                f"The {counted(mined.found.count, 'itemset')} give more rules than the limit of "
                f"{options.max_patterns:,} (max_patterns).\n"
                "Raise min_support or min_confidence, set max_consequent or max_size, or raise max_patterns."
            )
        if not added:
            break
    return union(query, rounds, COLUMNS)


def _possible_rules(mined: Mined, options: Rules, chosen: Name) -> int:
    """Every split of a chosen itemset is a test, whether or not it turns out confident."""
    sizes = mined.query.baskets.db.rows(compose("select size, count(*) from {} group by size", chosen))
    return sum(
        itemsets * comb(size, right)
        for size, itemsets in sizes
        for right in range(1, size)
        if right <= (options.max_consequent or size) and size - right <= (options.max_antecedent or size)
    )


def _redundant(mined: Mined, rules: Name, subsets: Name) -> Name:
    """Takes one item at a time from each antecedent, until a rule is found that is as confident."""
    query, db = mined.query, mined.query.baskets.db
    rounds = [query.step("generalized", rules=rules, subsets=subsets, earlier=None)]
    while db.count(rounds[-1]):
        rounds.append(query.step("generalized", rules=rules, subsets=subsets, earlier=rounds[-1]))
    return union(query, rounds, "antecedent, consequent, is_redundant")
