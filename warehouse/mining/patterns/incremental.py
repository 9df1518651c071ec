"""Updates a declared model incrementally, from the baskets that have changed.

The model's state has the counts of itemsets down to a little below its threshold, and an upper bound on the count of
all others. New baskets add to both. While the bound is under the threshold, the state includes every frequent itemset,
so the result is exact. When the bound reaches it, the model is mined from scratch.
"""

from dataclasses import dataclass, replace

from warehouse.engine.render import Sql, compose, render
from warehouse.mining.method import Job
from warehouse.mining.patterns.baskets import Baskets, number_baskets
from warehouse.mining.patterns.lines import Layout
from warehouse.mining.patterns.recount import recount
from warehouse.mining.patterns.search import TREE_COLUMNS, ItemsetTable, Search


@dataclass(frozen=True)
class State:
    baskets: Baskets
    tree: ItemsetTable
    upper_bound: int  # no itemset outside the tree has a higher count

    @property
    def tables(self) -> dict[str, Sql]:
        """Warehouses store these, so their keys and columns must not change."""
        return {
            "tree": compose("select {} from {}", Sql(TREE_COLUMNS), self.tree.table),
            "item_numbers": compose("select * from {}", self.baskets.items),
            "bounds": compose("select {} as total, {} as ceiling", self.baskets.total, self.upper_bound),
        }


def update_state(job: Job, layout: Layout, max_size: int | None) -> State | None:
    """The last run's state with the added rows counted in, or None if the model must be mined from scratch."""
    if not job.added or not {"tree", "item_numbers", "bounds"} <= job.previous.keys():
        return None
    db, options = job.db, layout.options
    total, upper_bound = db.rows(compose("select total, ceiling from {}", job.previous["bounds"]))[0]
    lines, added = layout.lines(job, job.source), layout.lines(job, job.added)
    changes = db.step("changed_baskets", render("mining/patterns/changed_baskets", lines=lines, added=added))
    items = job.previous["item_numbers"]
    if layout.has_labels:
        items = db.step("items", render("mining/patterns/renamed_items", items=items, named=layout.item_names(lines)))
    totals = render("mining/patterns/change_totals", changes=changes, items=items, excluded=options.excluding)
    new_baskets, max_new_item_count = db.rows(totals)[0]
    numbers = number_baskets(db, layout, lines) if options.value else None
    baskets = Baskets(db, layout, lines, items, {1: total + new_baskets}, numbers)
    search = Search(baskets, baskets.min_count, options.max_patterns, max_size=max_size, progress=job.progress)
    tree = ItemsetTable.of(db, job.previous["tree"])
    counts, max_border_count = recount(search, tree, search.step("weighted_changes", changes=changes, items=items))
    upper_bound += max(max_border_count, max_new_item_count)
    if upper_bound >= baskets.min_count:
        return None
    table = search.step("recounted_itemsets", tree=tree.table, counts=counts, add_to_counts=True, min_count=0)
    return State(baskets, replace(tree, table=table), upper_bound)
