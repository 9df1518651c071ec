"""FP-growth (Han, Pei and Yin, "Mining Frequent Patterns without Candidate Generation", 2000).

Passes the baskets to the kernels in `fptree`, divides the items among threads, and returns the itemsets to SQL.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.engine.arrays import to_columns, to_lists, to_numpy, to_table
from warehouse.engine.compiled import in_parallel
from warehouse.engine.render import compose
from warehouse.mining.patterns import fptree
from warehouse.mining.patterns.baskets import Baskets
from warehouse.mining.patterns.fptree import COUNT, IS_RESULT, ITEM, NO_PARENT, PARENT, SIZE, Ints, Longs
from warehouse.mining.patterns.limit import TooMany
from warehouse.mining.patterns.search import ItemsetTable, Search

KINDS = {"frequent": fptree.FREQUENT, "closed": fptree.CLOSED, "maximal": fptree.MAXIMAL}
TASKS_PER_THREAD = 8  # several, since some items take far longer than others


def fpgrowth(search: Search) -> ItemsetTable:
    db, threads = search.db, search.db.threads
    kind, tasks = KINDS[search.kind], TASKS_PER_THREAD * threads
    tree, min_counts, ancestors = _tree(search), _min_counts(search), _ancestor_pairs(search.baskets)
    last_root = search.baskets.item_count if search.last_required_item is None else search.last_required_item
    roots = np.arange(1, last_root + 1, dtype=np.int32)
    found_by_task: list[int] = []

    def mine(task: int) -> Ints:
        budget = search.max_patterns - sum(found_by_task)
        if budget < 0:
            raise TooMany
        own_roots = roots[task::tasks].copy()
        found, left = fptree.mine_roots(own_roots, tree, min_counts, kind, search.max_size or 0, *ancestors, budget)
        found_by_task.append(budget - left)
        search.progress.update(f"{sum(found_by_task):,} itemsets, {len(found_by_task) / tasks:.0%} searched")
        return found

    results = in_parallel(mine, range(tasks), threads)
    if sum(found_by_task) > search.max_patterns:
        raise TooMany
    shared = db.share("fpgrowth_output", _as_table(results))
    table = db.step(f"{search.kind}_itemsets", compose("select * from {}", shared))
    db.drop(shared)
    return ItemsetTable.of(db, table)


def _tree(search: Search) -> tuple[Ints, Longs, Ints]:
    baskets = search.baskets
    rows = search.db.arrow(compose("select basket, item from {}", baskets.encoded_lines))
    # A basket's lines are mostly adjacent, so only the first of each run is looked up.
    runs = pc.run_end_encode(pa.concat_arrays([pa.nulls(0, rows["basket"].type), *rows["basket"].chunks]))
    numbered = runs.values.dictionary_encode()
    basket = np.repeat(to_numpy(numbered.indices), np.diff(to_numpy(runs.run_ends), prepend=0))
    item = np.array(to_numpy(rows["item"]), np.int32)
    return fptree.build_tree(basket, item, len(numbered.dictionary), baskets.item_count, search.kind != "frequent")


def _min_counts(search: Search) -> Longs:
    """The minimum count in each item's group. Shape (items + 1,)."""
    baskets = search.baskets
    min_counts = np.full(baskets.item_count + 1, search.min_count, np.int64)
    if baskets.layout.groups:
        ids, counts = to_columns(search.db.arrow(compose("select id, min_count from {}", search.thresholds)))
        min_counts[ids] = np.maximum(counts, search.min_count)
    return min_counts


def _ancestor_pairs(baskets: Baskets) -> tuple[Ints, Longs]:
    """The later items that each item may not be combined with, end to end, and each item's offset into them."""
    pairs = baskets.ancestor_pairs and baskets.db.rows(compose("select * from {} order by all", baskets.ancestor_pairs))
    first, second = np.array(pairs or [], np.int32).reshape(-1, 2).T
    return second.copy(), np.searchsorted(first, np.arange(baskets.item_count + 2))


def _as_table(results: list[Ints]) -> pa.Table:
    """Each task's result has shape (itemsets, 5), with parents as row numbers of its own."""
    offset = 0
    for result in results:
        result[result[:, PARENT] != NO_PARENT, PARENT] += offset
        offset += len(result)
    found = np.concatenate(results)
    rows = np.flatnonzero(found[:, IS_RESULT])
    return to_table(
        {
            "id": rows + 1,
            "parent": found[rows, PARENT].astype(np.int64) + 1,
            "item": found[rows, ITEM],
            "size": found[rows, SIZE],
            "count": found[rows, COUNT].astype(np.int64),
            "items": to_lists(fptree.list_items(found, rows, found[rows, SIZE].sum()), found[rows, SIZE]),
        }
    )
