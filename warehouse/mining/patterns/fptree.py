"""The FP-growth kernels. Items are numbered from 1, and paths run from high numbers down to low ones."""

import numpy as np
from numpy.typing import NDArray

from warehouse.engine.compiled import kernel

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]

PARENT, ITEM, COUNT, SIZE, IS_RESULT = range(5)  # the columns of itemsets
FIRST, END, WEIGHT = range(3)  # the columns of tree nodes
CURRENT_NODE = 2  # in place of WEIGHT, in a basket's state while the tree is built
FREQUENT, CLOSED, MAXIMAL = range(3)
NO_PARENT = -1
MAX_SIZE = 32  # a longer itemset has more subsets than any limit allows


@kernel()
def build_tree(basket: Ints, item: Ints, baskets: int, items: int, full_paths: bool) -> tuple[Ints, Longs, Ints]:
    """The FP-tree: its paths (lines,), each item's offset into its nodes (items + 1,), and the nodes (lines + 1, 3).

    Items go in one at a time, from the most common, while each basket remembers the node it has reached.
    So a node's only possible match is its newest child, and nothing is sorted or hashed.
    A node has no parent pointer. It has the slice of `paths` that leads to it in the basket that created it,
    which reads far faster. If `full_paths`, every basket has nodes of its own, whose slice is all of it.
    """
    item_starts = np.zeros(items + 3, np.int64)
    state = np.zeros((baskets + 1, 3), np.int32)  # a basket's slice so far, and the node it has reached
    for row in range(len(item)):
        item_starts[items - item[row] + 2] += 1
        state[basket[row] + 1, FIRST] += 1
    for rank in range(items + 2):
        item_starts[rank + 1] += item_starts[rank]
    for each in range(baskets):
        state[each + 1, FIRST] += state[each, FIRST]
        state[each, END] = state[each, FIRST]
    baskets_by_item = np.empty(len(item), np.int32)
    for row in range(len(item)):
        rank = items - item[row] + 1
        baskets_by_item[item_starts[rank]] = basket[row]
        item_starts[rank] += 1

    paths = np.empty(len(item), np.int32)
    nodes = np.empty((len(item) + 1, 3), np.int32)
    newest_child = np.zeros(len(item) + 1, np.int32)
    offsets = np.ones(items + 1, np.int64)  # item i's nodes are offsets[i] up to offsets[i - 1]
    node_count = 1
    for current in range(items, 0, -1):
        first = node_count
        for row in range(item_starts[items - current], item_starts[items - current + 1]):
            owner = baskets_by_item[row]
            node, end = state[owner, CURRENT_NODE], state[owner, END]
            if node >= first:  # the item is in this basket twice
                continue
            paths[end] = current
            if full_paths or newest_child[node] < first:
                nodes[node_count, FIRST], nodes[node_count, END] = state[owner, FIRST], owner if full_paths else end + 1
                nodes[node_count, WEIGHT], newest_child[node] = 0, node_count
                node_count += 1
            nodes[newest_child[node], WEIGHT] += 1
            state[owner, CURRENT_NODE], state[owner, END] = newest_child[node], end + 1
        offsets[current - 1] = node_count
    for node in range(1, node_count if full_paths else 0):
        nodes[node, END] = state[nodes[node, END], END]
    return paths, offsets, nodes


@kernel()
def conditional_base(
    paths: Ints, nodes: Ints, min_count: int, counts: Ints, excluded: Ints
) -> tuple[Ints, NDArray[np.uint64]]:
    """The frequent items on the paths to some nodes in ascending order, and their bitmaps (items, words)."""
    # Indexes are unsigned in the inner loops, so that none is checked for being negative.
    seen = np.empty(len(counts), np.int32)
    distinct = baskets = 0
    for node in range(len(nodes)):
        weight = nodes[node, WEIGHT]
        baskets += weight
        for position in range(nodes[node, FIRST], nodes[node, END]):
            at = np.uint32(paths[np.uint32(position)])
            seen[np.uint32(distinct)] = at
            distinct += counts[at] == 0
            counts[at] += weight
    for item in excluded:
        counts[item] = 0
    if distinct * distinct > 4 * len(counts):  # listing them in order costs less than the sort below would
        distinct = 0
        for item in range(len(counts)):
            seen[np.uint32(distinct)] = item
            distinct += counts[item] > 0

    kept = 0
    for item in seen[:distinct]:
        if counts[item] >= min_count:
            position = kept
            while position and seen[position - 1] > item:
                seen[position] = seen[position - 1]
                position -= 1
            seen[position] = item
            kept += 1
        counts[item] = 0
    for slot in range(kept):
        counts[seen[slot]] = slot + 1

    bitmaps = np.zeros((kept + 1, (baskets + 63) // 64), np.uint64)  # row 0 takes the infrequent items
    bit = 0
    for node in range(len(nodes) if kept > 1 else 0):
        end = bit + nodes[node, WEIGHT]
        while bit < end:
            span, at = min(end - bit, 64 - (bit & 63)), np.uint32(bit >> 6)
            mask = (~np.uint64(0) >> np.uint64(64 - span)) << np.uint64(bit & 63)
            for position in range(nodes[node, FIRST], nodes[node, END]):
                bitmaps[np.uint32(counts[np.uint32(paths[np.uint32(position)])]), at] |= mask
            bit += span
    for word in range(bitmaps.shape[1] if kept == 1 else 0):  # only the root item, which every basket has
        bitmaps[1, word] = ~np.uint64(0) >> np.uint64(max(0, 64 * (word + 1) - baskets))
    for slot in range(kept):
        counts[seen[slot]] = 0
    return seen[:kept], bitmaps[1:]


@kernel(inline="always")
def _popcount(word: np.uint64) -> int:
    """LLVM turns this into one instruction."""
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))  # type: ignore[return-value]


@kernel()
def mine_base(
    root: int,
    items: Ints,
    bits: NDArray[np.uint64],
    min_count: int,
    kind: int,
    max_size: int,
    ancestors: Ints,
    ancestor_offsets: Longs,
    found: Ints,
    rows: int,
    budget: int,
) -> tuple[Ints, int, int]:
    """Adds the itemsets that start with `root` to the first `rows` of `found`, depth first.

    Returns `found` (capacity, 5), its rows, and what is left of `budget`, which is negative if the search gave up.
    The stack holds, for each depth, the items that can extend the itemset there, and their bitmaps.
    """
    width, words = bits.shape
    frames = np.empty((width + 1, 4), np.int64)  # first slot, end slot, next slot to extend, parent's row
    start = 0
    while items[start] != root:
        start += 1
    frames[0, 0], frames[0, 1], frames[0, 2], frames[0, 3] = 0, width, start, NO_PARENT
    depth = 0
    while depth >= 0 and budget >= 0:
        low, high, slot, parent = frames[depth, 0], frames[depth, 1], frames[depth, 2], frames[depth, 3]
        if slot == high:
            depth -= 1
            continue
        frames[depth, 2] = slot + 1 if depth else high
        while 2 * high - low > len(items):
            items, bits = np.concatenate((items, items)), np.concatenate((bits, bits))
        while rows + width > len(found):
            found = np.concatenate((found, found))

        count = 0
        for word in range(words):
            count += _popcount(bits[slot, word])
        size = 1 if parent == NO_PARENT else found[parent, SIZE] + 1
        if kind == FREQUENT and size > MAX_SIZE:
            return found, rows, -1
        last, top, later = rows, high, high
        found[last, PARENT], found[last, ITEM], found[last, SIZE] = parent, items[slot], size
        is_new = True
        for other in range(slot + 1 if kind == FREQUENT else low, high if size != max_size else 0):
            shared = 0
            for word in range(words):
                bits[top, word] = bits[slot, word] & bits[other, word]
                shared += _popcount(bits[top, word])
            for pair in range(ancestor_offsets[items[slot]], ancestor_offsets[items[slot] + 1]):
                if ancestors[pair] == items[other]:
                    shared = 0
            if shared < min_count or other == slot:
                continue
            if kind == FREQUENT or shared < count:
                items[top] = items[other]
                top += 1
                later += other < slot
            elif other < slot:  # an earlier branch has reached this closed itemset
                is_new = False
                break
            else:
                last += 1
                found[last, PARENT], found[last, ITEM] = last - 1, items[other]
                found[last, SIZE] = size + last - rows
        if not is_new:
            continue
        for row in range(rows, last + 1):
            found[row, COUNT] = count
            found[row, IS_RESULT] = row == last and (kind != MAXIMAL or top == high)
        rows, budget = last + 1, budget - 1
        if later < top:
            depth += 1
            frames[depth, 0], frames[depth, 1], frames[depth, 2], frames[depth, 3] = high, top, later, last
    return found, rows, budget


@kernel()
def mine_roots(
    roots: Ints,
    tree: tuple[Ints, Longs, Ints],
    min_counts: Longs,
    kind: int,
    max_size: int,
    ancestors: Ints,
    ancestor_offsets: Longs,
    budget: int,
) -> tuple[Ints, int]:
    """The itemsets that start with any of `roots`, and what is left of `budget`."""
    paths, offsets, nodes = tree
    counts = np.zeros(len(offsets), np.int32)
    found = np.empty((1024, 5), np.int32)
    rows = len(found[:0])  # a literal 0 would have mine_base compiled twice
    for root in roots:
        low, high = offsets[root], offsets[root - 1]
        excluded = ancestors[ancestor_offsets[root] : ancestor_offsets[root + 1]]
        items, bits = conditional_base(paths, nodes[low:high], min_counts[root], counts, excluded)
        if len(items) and budget >= 0:
            found, rows, budget = mine_base(
                root, items, bits, min_counts[root], kind, max_size, ancestors, ancestor_offsets, found, rows, budget
            )
    return found[:rows], budget


@kernel()
def list_items(found: Ints, rows: Longs, total_size: int) -> Ints:
    """The items of the itemsets in `rows`, end to end."""
    items, start = np.empty(total_size, np.int32), 0
    for itemset in rows:
        row, size = itemset, found[itemset, SIZE]
        for position in range(start + size - 1, start - 1, -1):
            items[position], row = found[row, ITEM], found[row, PARENT]
        start += size
    return items
