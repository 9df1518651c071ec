"""Updates a declared model from the baskets that have changed.

The model keeps the counts of itemsets down to a little below its threshold, and a ceiling on the count of
all others. New baskets add to both. While the ceiling is under the threshold, the kept itemsets include
every frequent one, so the result is exact. When it gets there, the model is mined afresh.
"""

from dataclasses import dataclass, replace

from warehouse.engine.render import Sql, compose, render
from warehouse.mining.method import Job
from warehouse.mining.patterns.baskets import Baskets, number_baskets
from warehouse.mining.patterns.lines import Layout
from warehouse.mining.patterns.query import Found, Query
from warehouse.mining.patterns.recount import recount


@dataclass(frozen=True)
class Kept:
    baskets: Baskets
    tree: Found
    ceiling: int  # no itemset outside the tree has a higher count

    @property
    def state(self) -> dict[str, Sql]:
        return {
            "tree": compose("select id, parent, item, size, count, items from {}", self.tree.sets),
            "item_numbers": compose("select * from {}", self.baskets.items),
            "bounds": compose("select {} as total, {} as ceiling", self.baskets.total, self.ceiling),
        }


def updated(job: Job, layout: Layout, max_size: int | None) -> Kept | None:
    """What the last run kept, with the added rows counted in. None if that is no longer enough."""
    if not job.added or not {"tree", "item_numbers", "bounds"} <= job.previous.keys():
        return None
    db, options = job.db, layout.options
    total, ceiling = db.rows(compose("select total, ceiling from {}", job.previous["bounds"]))[0]
    lines, added = layout.lines(job, job.source), layout.lines(job, job.added)
    changes = db.step("changes", render("mining/patterns/changes", lines=lines, added=added))
    items = job.previous["item_numbers"]
    if layout.has_labels:
        items = db.step("items", render("mining/patterns/relabelled", items=items, added=added))
    totals = render("mining/patterns/change_totals", changes=changes, items=items, ignored=options.excluding)
    new, strangers = db.rows(totals)[0]
    baskets = Baskets(db, layout, lines, items, {1: total + new})
    if options.value:
        baskets = replace(baskets, numbers=number_baskets(db, layout, lines))
    contents = db.step("changed", render("mining/patterns/changed", changes=changes, items=items))
    query = Query(baskets, baskets.min_count, options.max_patterns, max_size=max_size, progress=job.progress)
    tree = Found.of(db, job.previous["tree"])
    counts, outside = recount(query, tree, contents)
    ceiling += max(outside, strangers)
    if ceiling >= baskets.min_count:
        return None
    sets = query.step("recounted", tree=tree.sets, counts=counts, adds=True, least=0)
    return Kept(baskets, replace(tree, sets=sets), ceiling)
