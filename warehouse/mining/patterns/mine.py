"""Finds the itemsets for `itemsets` and `rules`: incrementally, from a sample, or by a full search."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal

from warehouse.engine.render import Name, Sql, compose
from warehouse.errors import OptionError, counted, suggest
from warehouse.mining.method import Job
from warehouse.mining.patterns.algorithms import find_itemsets, find_or_refuse, search_for_top
from warehouse.mining.patterns.baskets import check_item_names, encode, with_headroom
from warehouse.mining.patterns.incremental import State, update_state
from warehouse.mining.patterns.limit import TRIAL_MAX_PATTERNS, TooMany
from warehouse.mining.patterns.lines import Layout, read_layout
from warehouse.mining.patterns.options import MIN_GROUP_COUNT, BasketOptions
from warehouse.mining.patterns.recount import from_sample, with_subsets
from warehouse.mining.patterns.search import ItemsetTable, Search


@dataclass(frozen=True)
class Requirements:
    """What a method needs of the search."""

    kind: str
    max_size: int | None
    required_items: list[str]  # every pattern has one of these, if there are any
    item_options: dict[str, list[str]] = field(default_factory=dict)  # the method's own options that name items
    needs_subsets: bool = False
    family: str | None = None


@dataclass(frozen=True)
class Mined:
    search: Search
    itemsets: ItemsetTable
    state: dict[str, Sql] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def mine(job: Job, options: BasketOptions, needs: Requirements, patterns: Callable[[Mined], Name]) -> Mined:
    """`patterns` gives the method's patterns, each with its `grp`, to tell when there are enough for `top`."""
    layout = _checked_layout(job, options, needs)
    is_incremental = _is_incremental(job, layout, needs)
    state = update_state(job, layout, needs.max_size) if is_incremental else None
    headroom = options.headroom if is_incremental else Decimal(0)
    baskets = state.baskets if state else encode(job, layout, needs.required_items, headroom)
    search = Search(
        baskets,
        baskets.min_count,
        options.max_patterns,
        options.algorithm,
        needs.kind,
        needs.max_size,
        job.db.value(compose("select count(*) from {} where wanted", baskets.items)) if needs.required_items else None,
        job.progress,
    )

    def completed(itemsets: ItemsetTable) -> ItemsetTable:
        return with_subsets(search, itemsets) if needs.required_items and needs.needs_subsets else itemsets

    def full_groups(trial: Search, itemsets: ItemsetTable) -> set[int]:
        rows = patterns(Mined(trial, completed(itemsets)))
        query = compose("select grp from {} group by grp having count(*) >= {}", rows, options.top)
        return {group for (group,) in job.db.rows(query)}

    if state:
        return _from_state(search, state, ["Updated from the new baskets."])
    if is_incremental:
        with suppress(TooMany):
            return _from_state(search, _initial_state(search, headroom), [])
    notes = _small_groups(search)
    if options.sample:
        if itemsets := from_sample(search, float(options.sample), options.seed):
            return Mined(search, itemsets, notes=["Verified on all baskets: the sample missed no itemset."])
        notes.append("The sample was too small to find every frequent itemset, so all baskets were mined.")
    if options.finds_threshold:
        search = search_for_top(search, full_groups)
    return Mined(search, completed(find_or_refuse(search)), notes=notes)


def nothing_frequent(mined: Mined, what: str = "itemset") -> str:
    baskets = mined.search.baskets
    if not baskets.total:
        return "The input has no baskets."
    return (
        f"No {what} that meets the options is in {mined.search.min_count:,} of "
        f"{counted(baskets.total, 'basket')}. Try a lower min_support or min_count."
    )


def _small_groups(search: Search) -> list[str]:
    options = search.baskets.layout.options
    small = sum(total < MIN_GROUP_COUNT for total in search.baskets.totals.values())
    if not (options.by and small) or options.min_count:
        return []
    return [
        f"No pattern for {counted(small, 'group')} of fewer than {MIN_GROUP_COUNT} baskets. Set min_count to have some."
    ]


def _checked_layout(job: Job, options: BasketOptions, needs: Requirements) -> Layout:
    layout = read_layout(job, options, needs.family)
    for level in options.level_support.keys() - set(layout.levels):
        raise OptionError("level_support", f'there is no level "{level}". {suggest(level, layout.levels)}')
    item_options = {"containing": options.containing, "excluding": options.excluding, **needs.item_options}
    check_item_names(job, layout, item_options)
    return layout


def _is_incremental(job: Job, layout: Layout, needs: Requirements) -> bool:
    """Whether this is a declared model that later runs can update from the new baskets alone."""
    options = layout.options
    may_have_attributes = 0 < len(options.columns) < len(layout.sources) and not options.own_attributes
    items_depend_on_data = (
        options.by or any(map(job.is_numeric, options.columns)) or needs.family or may_have_attributes
    )
    skips_itemsets = needs.kind != "frequent" or needs.required_items or options.sample or options.finds_threshold
    excludes_by_label = options.label and options.excluding  # new rows may change an item's label
    can_update = not (items_depend_on_data or skips_itemsets or excludes_by_label)
    return bool(job.target and options.headroom and layout.basket and can_update)


def _initial_state(search: Search, headroom: Decimal) -> State:
    """Searches below the threshold. Raises `TooMany` early if that finds far more itemsets, as on dense data."""
    min_count, max_patterns = with_headroom(search.min_count, headroom), 5 * TRIAL_MAX_PATTERNS
    tree = find_itemsets(replace(search, min_count=min_count, max_patterns=min(search.max_patterns, max_patterns)))
    return State(search.baskets, tree, min_count - 1)


def _from_state(search: Search, state: State, notes: list[str]) -> Mined:
    frequent = compose("select * from {} where count >= {}", state.tree.table, search.min_count)
    itemsets = ItemsetTable.of(search.db, search.db.view("frequent_itemsets", frequent))
    return Mined(search, itemsets, state.tables, [*notes, *state.tree.notes])
