"""Association rules."""

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.mining.method import Job, Macro, Result
from warehouse.mining.patterns import listing
from warehouse.mining.patterns.mine import Goal, Mined, mine, nothing_frequent
from warehouse.mining.patterns.rule_options import Rules
from warehouse.mining.patterns.splits import split

MEASURES = [
    *("count", "support", "confidence", "lift", "antecedent_support", "consequent_support", "expected_count"),
    *("leverage", "conviction", "jaccard", "cosine", "kulczynski", "imbalance_ratio"),
    *("phi", "chi_squared", "p_value", "mutual_information"),
]
OTHER_COLUMNS = ["antecedent", "consequent", "antecedent_text", "consequent_text", "rule_id", "p_adjusted"]


def rules(job: Job, options: Rules) -> Result:
    """Find association rules: baskets with these items tend to hold those too."""
    listing.check_groups(options.by, [*MEASURES, *OTHER_COLUMNS, *listing.ITEMSET_COLUMNS, "item", "because"])

    def results(trial: Mined) -> Sql:
        return compose("select grp from {}", split(trial, options).rules)

    wanted = [] if options.is_negative else options.consequent or options.antecedent or options.containing
    goal = Goal("frequent", options.search_size, options.named, wanted, True, options.substitutes)
    mined = mine(job, options, goal, results)
    splits = split(mined, options)
    main, is_empty = _measured(mined, splits.rules, options)

    macros = {}
    if job.target and not options.is_negative:
        body = render("mining/patterns/recommend", rules=job.target, by=options.by)
        macros["recommend"] = Macro(["items"], body, returns_table=True)
    return Result(
        main,
        sides={
            "itemsets": listing.listed(mined.query, splits.itemsets),
            "items": render("mining/patterns/rule_items", rules=main),
        },
        macros=macros,
        state=mined.state,
        notes=mined.notes + ([_no_rules(mined, options)] if is_empty else []),
    )


def _measured(mined: Mined, rules: Name, options: Rules) -> tuple[Sql, bool]:
    """The query for the main result, and whether it is empty."""
    query, db = mined.query, mined.query.baskets.db
    used = query.step("rule_sides", sets=mined.found.sets, rules=rules)
    sides = query.step("sides", sets=used, named=listing.named(query, used))
    side_count = db.count(sides)
    main = query.sql(
        "rules",
        rules=rules,
        sides=sides,
        side_count=side_count,
        measures=MEASURES + ["p_adjusted"] * bool(options.significance) + ["value"] * bool(options.value),
        rank_by=Name(options.ranking),
        options=options,
    )
    return main, not side_count


def _no_rules(mined: Mined, options: Rules) -> str:
    if mined.found.longest < 2 and not options.is_negative:
        return nothing_frequent(mined, "pair of items")
    return "No rule meets the options. Try a lower min_confidence or min_support."
