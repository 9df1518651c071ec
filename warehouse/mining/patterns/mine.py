"""Finds the itemsets for `itemsets` and `rules`, by the cheapest way that the job allows."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal

from warehouse.engine.render import Sql, compose
from warehouse.errors import OptionError, counted, suggest
from warehouse.mining.method import Job
from warehouse.mining.patterns.baskets import check_names, encode, lowered
from warehouse.mining.patterns.limit import PROBE, TooMany
from warehouse.mining.patterns.lines import Layout, read_layout
from warehouse.mining.patterns.options import BasketOptions
from warehouse.mining.patterns.query import Found, Query
from warehouse.mining.patterns.recount import from_sample, with_subsets
from warehouse.mining.patterns.search import search, search_or_refuse, top_threshold
from warehouse.mining.patterns.update import Kept, updated


@dataclass(frozen=True)
class Goal:
    """What a method needs of the search."""

    kind: str
    max_size: int | None
    named: dict[str, list[str]]  # the options that name items
    wanted: list[str]  # every pattern has one of these items, if there are any
    needs_subsets: bool = False
    family: str | None = None


@dataclass(frozen=True)
class Mined:
    query: Query
    found: Found
    state: dict[str, Sql] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def mine(job: Job, options: BasketOptions, goal: Goal, results: Callable[[Mined], Sql]) -> Mined:
    """`results` gives a query with the `grp` of each pattern, to tell when there are enough for `top`."""
    layout = _layout(job, options, goal)
    keeps = _can_update(job, layout, goal)
    kept = updated(job, layout, goal.max_size) if keeps else None
    baskets = kept.baskets if kept else encode(job, layout, goal.wanted, options.headroom if keeps else Decimal(0))
    roots = job.db.value(compose("select count(*) from {} where wanted", baskets.items)) if goal.wanted else None
    query = Query(
        baskets,
        baskets.min_count,
        options.max_patterns,
        options.algorithm,
        goal.kind,
        goal.max_size,
        roots,
        job.progress,
    )

    def completed(found: Found) -> Found:
        return with_subsets(query, found) if goal.wanted and goal.needs_subsets else found

    def is_enough(found: Found) -> bool:
        rows = results(Mined(query, completed(found)))
        full = compose("select grp from (\n{}\n) as patterns group by grp having count(*) >= {}", rows, options.top)
        return len(job.db.rows(full)) == len(baskets.totals)

    if kept:
        return _from_kept(query, kept, ["Updated from the new baskets."])
    if keeps:
        with suppress(TooMany):
            return _from_kept(query, _with_headroom(query, options.headroom), [])
    notes = []
    if options.sample:
        if found := from_sample(query, float(options.sample), options.seed):
            return Mined(query, found, notes=["Verified on all baskets: the sample missed no itemset."])
        notes.append("The sample was too small to find every frequent itemset, so all baskets were mined.")
    if options.finds_threshold:
        query = replace(query, min_count=top_threshold(query, is_enough))
    return Mined(query, completed(search_or_refuse(query)), notes=notes)


def nothing_frequent(mined: Mined, what: str = "itemset") -> str:
    baskets = mined.query.baskets
    if not baskets.total:
        return "The input has no baskets."
    return (
        f"No {what} that meets the options is in {mined.query.min_count:,} of "
        f"{counted(baskets.total, 'basket')}. Try a lower min_support or min_count."
    )


def _layout(job: Job, options: BasketOptions, goal: Goal) -> Layout:
    layout = read_layout(job, options, goal.family)
    for level in options.level_support.keys() - set(layout.levels):
        raise OptionError("level_support", f'there is no level "{level}". {suggest(level, layout.levels)}')
    check_names(job, layout, {"containing": options.containing, "excluding": options.excluding, **goal.named})
    return layout


def _can_update(job: Job, layout: Layout, goal: Goal) -> bool:
    """Bins and groups shift with the data, and the other searches leave out itemsets that updates need."""
    options = layout.options
    shifts = options.by or any(map(job.is_numeric, options.columns)) or goal.family
    partial = goal.kind != "frequent" or goal.wanted or options.sample or options.finds_threshold
    renames = options.label and options.excluding
    return bool(job.target and options.headroom and layout.basket and not (shifts or partial or renames))


def _with_headroom(query: Query, headroom: Decimal) -> Kept:
    """Where a lower threshold explodes, as on dense data, it soon gives up."""
    least = lowered(query.min_count, headroom)
    tree = search(replace(query, min_count=least, limit=min(query.limit, 5 * PROBE)))
    return Kept(query.baskets, tree, least - 1)


def _from_kept(query: Query, kept: Kept, notes: list[str]) -> Mined:
    db = query.baskets.db
    sets = db.view("frequent", compose("select * from {} where count >= {}", kept.tree.sets, query.min_count))
    return Mined(query, Found.of(db, sets), kept.state, notes)
