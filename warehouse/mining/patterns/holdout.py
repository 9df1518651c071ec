"""Holds some baskets out of the search, and measures the rules on them."""

from dataclasses import replace

from warehouse.engine import parse
from warehouse.engine.render import Name, compose, names, render
from warehouse.engine.session import translate_sql_errors
from warehouse.errors import OptionError, UsageError, counted
from warehouse.mining.method import Job
from warehouse.mining.patterns.baskets import Baskets, count_baskets
from warehouse.mining.patterns.lines import basket_columns
from warehouse.mining.patterns.mine import Mined
from warehouse.mining.patterns.rule_options import Rules


def split(job: Job, options: Rules, condition: str) -> tuple[Job, Name]:
    """The job of mining the baskets in which no row meets the condition, and the rows of the other baskets."""
    db, flag = job.db, job.new_columns(["_is_held_out"])["_is_held_out"]
    basket = basket_columns(job, options)
    needed = list(filter(options.needs_column(job.hierarchies), db.columns(job.source)))
    try:
        with translate_sql_errors():
            query = render(
                "mining/patterns/held_out_rows",
                rows=job.source,
                columns=names(needed),
                basket=names([*basket, *options.by]) if basket else None,
                condition=parse.expression(condition),
                flag=flag,
            )
            rows = db.step("split_rows", query)
    except UsageError as error:
        raise OptionError("validate", str(error)) from None
    [(held_out, total)] = db.rows(compose("select count(case when {} then 1 end), count(*) from {}", flag, rows))
    if total and held_out == total:
        raise OptionError("validate", "it holds every basket out, so none is left to find rules in.")
    training = db.view("training_rows", compose("select {} from {} where not {}", names(needed), rows, flag))
    holdout = db.view("holdout_rows", compose("select {} from {} where {}", names(needed), rows, flag))
    return replace(job, source=training, added=None), holdout


def with_holdout_measures(job: Job, mined: Mined, rules: Name, rows: Name, options: Rules) -> tuple[Name, str]:
    """The rules with their measures in the baskets of `rows`, and a note."""
    trained = mined.search.baskets
    lines = trained.layout.lines(job, rows)
    totals, numbers = count_baskets(job.db, trained.layout, lines)
    search = replace(mined.search, baskets=Baskets(job.db, trained.layout, lines, trained.items, totals, numbers))
    sides = search.step("holdout_sides", rules=rules, itemsets=mined.itemsets.table)
    itemsets = search.step("holdout_itemsets", sides=sides)
    measured = search.step(
        "holdout_rules",
        rules=rules,
        sides=sides,
        itemsets=itemsets,
        itemset_baskets=search.sql("itemset_baskets", itemsets=itemsets),
        totals=list(totals.items()) or [(0, 0)],
        is_negative=options.is_negative,
    )
    if not sum(totals.values()):
        return measured, "No basket meets validate, so the holdout measures are NULL."
    [(total, holding)] = job.db.rows(
        compose("select count(*), count(case when holdout_lift > 1 then 1 end) from {}", measured)
    )
    baskets = counted(sum(totals.values()), "basket")
    return (
        measured,
        f"Held out {baskets}. Of {counted(total, 'rule')} found in the others, {holding:,} have a lift above 1 there.",
    )
