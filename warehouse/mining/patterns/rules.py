"""Association rules (Agrawal, Imieliński and Swami, 1993)."""

from warehouse.engine.render import Name, Sql, render
from warehouse.mining.method import Job, Macro, Result
from warehouse.mining.patterns.listing import ITEMSET_COLUMNS, check_group_names, itemset_rows
from warehouse.mining.patterns.mine import Mined, Requirements, mine, nothing_frequent
from warehouse.mining.patterns.rule_generation import generate_rules
from warehouse.mining.patterns.rule_options import Rules

MEASURES = [
    *("count", "support", "confidence", "lift", "antecedent_support", "consequent_support", "expected_count"),
    *("leverage", "conviction", "jaccard", "cosine", "kulczynski", "imbalance_ratio"),
    *("phi", "chi_squared", "p_value", "mutual_information"),
]
OTHER_COLUMNS = ["antecedent", "consequent", "antecedent_text", "consequent_text", "rule_id", "p_adjusted"]


def rules(job: Job, options: Rules) -> Result:
    """Find association rules: baskets with these items tend to hold those too."""
    check_group_names(options.by, [*MEASURES, *OTHER_COLUMNS, *ITEMSET_COLUMNS, "item", "because"])
    needs = Requirements(
        "frequent",
        options.search_size,
        required_items=[] if options.is_negative else options.consequent or options.antecedent or options.containing,
        item_options=options.item_options,
        needs_subsets=True,
        family=options.substitutes,
    )
    mined = mine(job, options, needs, lambda trial: generate_rules(trial, options)[0])
    selected_rules, selected_itemsets = generate_rules(mined, options)
    main, is_empty = _with_measures(mined, selected_rules, options)

    macros = {}
    if job.target and not options.is_negative:
        body = render("mining/patterns/recommend", rules=job.target, by=options.by)
        macros["recommend"] = Macro(["items"], body, returns_table=True)
    return Result(
        main,
        sides={
            "itemsets": itemset_rows(mined.search, selected_itemsets),
            "items": render("mining/patterns/rule_items", rules=main),
        },
        macros=macros,
        state=mined.state,
        notes=[*mined.notes, *mined.itemsets.notes, *([_no_rules(mined, options)] if is_empty else [])],
    )


def _with_measures(mined: Mined, rules: Name, options: Rules) -> tuple[Sql, bool]:
    """The query for the main result, and whether it is empty."""
    search = mined.search
    sides = search.step("rule_sides", itemsets=mined.itemsets.table, rules=rules)
    side_count = search.db.count(sides)
    main = search.sql(
        "rules", rules=rules, sides=sides, side_count=side_count, rank_by=Name(options.ranking), options=options
    )
    return main, not side_count


def _no_rules(mined: Mined, options: Rules) -> str:
    if mined.itemsets.max_size < 2 and not options.is_negative:
        return nothing_frequent(mined, "pair of items")
    return "No rule meets the options. Try a lower min_confidence or min_support."
