"""FP-growth: hands the baskets to the kernels, a share of the items to each thread, and takes itemsets back."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.engine.render import compose
from warehouse.mining.compiled import in_parallel
from warehouse.mining.patterns import fptree
from warehouse.mining.patterns.fptree import COUNT, ITEM, LISTED, NO_ROWS, PARENT, SIZE, Ints, Longs
from warehouse.mining.patterns.limit import TooMany
from warehouse.mining.patterns.query import Found, Query

KINDS = {"frequent": fptree.FREQUENT, "closed": fptree.CLOSED, "maximal": fptree.MAXIMAL}
PIECES = 8  # for each thread, since some items take far longer than others


def fpgrowth(query: Query) -> Found:
    db, items = query.baskets.db, query.baskets.item_count
    kind, threads = KINDS[query.kind], db.threads
    tree, needed, clashes = _tree(query), _needed(query), _clashes(query)
    roots = np.arange(1, (items if query.roots is None else query.roots) + 1, dtype=np.int32)
    spent: list[int] = []

    def mine(piece: int) -> Ints:
        room = query.limit - sum(spent)
        if room < 0:
            raise TooMany
        mine = roots[piece :: PIECES * threads].copy()
        found, left = fptree.mine_roots(mine, tree, needed, kind, query.max_size or 0, *clashes, room)
        spent.append(room - left)
        query.progress.update(f"{sum(spent):,} itemsets, {len(spent) / (PIECES * threads):.0%} searched")
        return found

    pieces = in_parallel(mine, range(PIECES * threads), threads)
    if sum(spent) > query.limit:
        raise TooMany
    shared = db.share("fpgrowth", _as_table(pieces))
    sets = db.step("itemsets_found", compose("select * from {}", shared))
    db.drop(shared)
    return Found.of(db, sets)


def _tree(query: Query) -> tuple[Ints, Longs, Ints]:
    baskets = query.baskets
    rows = baskets.db.relation(compose("select basket, item from {}", baskets.coded)).to_arrow_table()
    # A basket's lines mostly stand together, so only the first of each run is looked up.
    runs = pc.run_end_encode(rows["basket"].combine_chunks())
    numbered = runs.values.dictionary_encode()
    basket = np.repeat(np.array(numbered.indices, np.int32), np.diff(runs.run_ends.to_numpy(), prepend=0))
    item = np.array(rows["item"], np.int32)
    return fptree.build_tree(basket, item, len(numbered.dictionary), baskets.item_count, query.kind != "frequent")


def _needed(query: Query) -> Longs:
    baskets = query.baskets
    needed = np.full(baskets.item_count + 1, query.min_count, np.int64)
    if baskets.layout.groups:
        limits = baskets.db.relation(compose("select id, needed from {}", baskets.limits)).fetchnumpy()
        needed[limits["id"]] = np.maximum(limits["needed"], query.min_count)
    return needed


def _clashes(query: Query) -> tuple[Ints, Longs]:
    """For each item, the later items that it may not join: all of them, and each item's offset."""
    baskets = query.baskets
    pairs = baskets.clashes and baskets.db.rows(compose("select * from {} order by all", baskets.clashes))
    first, second = np.array(pairs or [], np.int32).reshape(-1, 2).T
    return second.copy(), np.searchsorted(first, np.arange(baskets.item_count + 2))


def _as_table(pieces: list[Ints]) -> pa.Table:
    before = 0
    for piece in pieces:
        piece[piece[:, PARENT] != NO_ROWS, PARENT] += before
        before += len(piece)
    found = np.concatenate(pieces)
    rows = np.flatnonzero(found[:, LISTED])
    offsets = np.concatenate([[0], np.cumsum(found[rows, SIZE], dtype=np.int64)])
    return pa.table(
        {
            "id": rows + 1,
            "parent": found[rows, PARENT].astype(np.int64) + 1,
            "item": found[rows, ITEM],
            "size": found[rows, SIZE],
            "count": found[rows, COUNT].astype(np.int64),
            "items": pa.LargeListArray.from_arrays(offsets, fptree.spell_out(found, rows, offsets)),
        }
    )
