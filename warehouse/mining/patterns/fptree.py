"""The FP-growth kernels. Items are numbered from 1, and paths run from high numbers down to low ones."""

import numpy as np
from numpy.typing import NDArray

from warehouse.mining.compiled import kernel

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]

PARENT, ITEM, COUNT, SIZE, LISTED = range(5)  # the columns of itemsets
FIRST, END, WEIGHT = range(3)  # the columns of tree nodes
REACHED = 2
FREQUENT, CLOSED, MAXIMAL = range(3)
NO_ROWS = -1
LONGEST = 32  # a longer itemset has more subsets than any limit allows


@kernel()
def build_tree(basket: Ints, item: Ints, baskets: int, items: int, whole: bool) -> tuple[Ints, Longs, Ints]:
    """The FP-tree: its paths, each item's offset into its nodes, and the nodes.

    Items go in one at a time, from the most common, while each basket remembers the node it has reached.
    So a node's only possible match is its newest child, and nothing is sorted or hashed.
    A node has no parent pointer. It has the stretch of `paths` that leads to it in the basket that made it,
    which reads far faster. If `whole`, every basket has nodes of its own, whose stretch is all of it.
    """
    edges = np.zeros(items + 3, np.int64)
    state = np.zeros((baskets + 1, 3), np.int32)  # a basket's stretch so far, and the node it has reached
    for row in range(len(item)):
        edges[items - item[row] + 2] += 1
        state[basket[row] + 1, FIRST] += 1
    for rank in range(items + 2):
        edges[rank + 1] += edges[rank]
    for each in range(baskets):
        state[each + 1, FIRST] += state[each, FIRST]
        state[each, END] = state[each, FIRST]
    holders = np.empty(len(item), np.int32)
    for row in range(len(item)):
        rank = items - item[row] + 1
        holders[edges[rank]] = basket[row]
        edges[rank] += 1

    paths = np.empty(len(item), np.int32)
    nodes = np.empty((len(item) + 1, 3), np.int32)
    newest = np.zeros(len(item) + 1, np.int32)
    offsets = np.ones(items + 1, np.int64)  # item i's nodes are offsets[i] up to offsets[i - 1]
    made = 1
    for current in range(items, 0, -1):
        first = made
        for row in range(edges[items - current], edges[items - current + 1]):
            holder = holders[row]
            node, end = state[holder, REACHED], state[holder, END]
            if node >= first:  # the item is in this basket twice
                continue
            paths[end] = current
            if whole or newest[node] < first:
                nodes[made, FIRST], nodes[made, END] = state[holder, FIRST], holder if whole else end + 1
                nodes[made, WEIGHT], newest[node] = 0, made
                made += 1
            nodes[newest[node], WEIGHT] += 1
            state[holder, REACHED], state[holder, END] = newest[node], end + 1
        offsets[current - 1] = made
    for node in range(1, made if whole else 0):
        nodes[node, END] = state[nodes[node, END], END]
    return paths, offsets, nodes


@kernel()
def conditional_base(
    paths: Ints, nodes: Ints, needed: int, tally: Ints, barred: Ints
) -> tuple[Ints, NDArray[np.uint64]]:
    """The frequent items on the paths to some nodes in rising order, and their bitmaps over those baskets."""
    # Indexes are unsigned in the inner loops, so that none is checked for being negative.
    seen = np.empty(len(tally), np.int32)
    distinct = baskets = 0
    for node in range(len(nodes)):
        weight = nodes[node, WEIGHT]
        baskets += weight
        for place in range(nodes[node, FIRST], nodes[node, END]):
            at = np.uint32(paths[np.uint32(place)])
            seen[np.uint32(distinct)] = at
            distinct += tally[at] == 0
            tally[at] += weight
    for item in barred:
        tally[item] = 0
    if distinct * distinct > 4 * len(tally):  # listing them in order costs less than the sort below would
        distinct = 0
        for item in range(len(tally)):
            seen[np.uint32(distinct)] = item
            distinct += tally[item] > 0

    kept = 0
    for item in seen[:distinct]:
        if tally[item] >= needed:
            place = kept
            while place and seen[place - 1] > item:
                seen[place] = seen[place - 1]
                place -= 1
            seen[place] = item
            kept += 1
        tally[item] = 0
    for slot in range(kept):
        tally[seen[slot]] = slot + 1

    bitmaps = np.zeros((kept + 1, (baskets + 63) // 64), np.uint64)  # row 0 takes the infrequent items
    bit = 0
    for node in range(len(nodes) if kept > 1 else 0):
        end = bit + nodes[node, WEIGHT]
        while bit < end:
            span, at = min(end - bit, 64 - (bit & 63)), np.uint32(bit >> 6)
            mask = (~np.uint64(0) >> np.uint64(64 - span)) << np.uint64(bit & 63)
            for place in range(nodes[node, FIRST], nodes[node, END]):
                bitmaps[np.uint32(tally[np.uint32(paths[np.uint32(place)])]), at] |= mask
            bit += span
    for word in range(bitmaps.shape[1] if kept == 1 else 0):  # the item of the nodes alone, which every basket has
        bitmaps[1, word] = ~np.uint64(0) >> np.uint64(max(0, 64 * (word + 1) - baskets))
    for slot in range(kept):
        tally[seen[slot]] = 0
    return seen[:kept], bitmaps[1:]


@kernel(inline="always")
def _ones(word: np.uint64) -> int:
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
    needed: int,
    kind: int,
    max_size: int,
    clashes: Ints,
    clash_offsets: Longs,
    found: Ints,
    rows: int,
    room: int,
) -> tuple[Ints, int, int]:
    """Adds the itemsets that start with `root` to the first `rows` of `found`, depth first.

    Gives `found`, its rows, and what is left of `room`, which is negative if the search gave up.
    The stack holds, for each depth, the items that can extend the itemset there, and their bitmaps.
    """
    width, words = bits.shape
    frames = np.empty((width + 1, 4), np.int64)  # first slot, end slot, next slot to grow, parent's row
    start = 0
    while items[start] != root:
        start += 1
    frames[0, 0], frames[0, 1], frames[0, 2], frames[0, 3] = 0, width, start, NO_ROWS
    depth = 0
    while depth >= 0 and room >= 0:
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
            count += _ones(bits[slot, word])
        size = 1 if parent == NO_ROWS else found[parent, SIZE] + 1
        if kind == FREQUENT and size > LONGEST:
            return found, rows, -1
        last, top, later = rows, high, high
        found[last, PARENT], found[last, ITEM], found[last, SIZE] = parent, items[slot], size
        is_new = True
        for other in range(slot + 1 if kind == FREQUENT else low, high if size != max_size else 0):
            shared = 0
            for word in range(words):
                bits[top, word] = bits[slot, word] & bits[other, word]
                shared += _ones(bits[top, word])
            for clash in range(clash_offsets[items[slot]], clash_offsets[items[slot] + 1]):
                if clashes[clash] == items[other]:
                    shared = 0
            if shared < needed or other == slot:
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
            found[row, LISTED] = row == last and (kind != MAXIMAL or top == high)
        rows, room = last + 1, room - 1
        if later < top:
            depth += 1
            frames[depth, 0], frames[depth, 1], frames[depth, 2], frames[depth, 3] = high, top, later, last
    return found, rows, room


@kernel()
def mine_roots(
    roots: Ints,
    tree: tuple[Ints, Longs, Ints],
    needed: Longs,
    kind: int,
    max_size: int,
    clashes: Ints,
    clash_offsets: Longs,
    room: int,
) -> tuple[Ints, int]:
    """The itemsets that start with any of `roots`, and what is left of `room`."""
    paths, offsets, nodes = tree
    tally = np.zeros(len(offsets), np.int32)
    found = np.empty((1024, 5), np.int32)
    rows = len(found[:0])  # a literal 0 would have mine_base compiled twice
    for root in roots:
        low, high = offsets[root], offsets[root - 1]
        barred = clashes[clash_offsets[root] : clash_offsets[root + 1]]
        items, bits = conditional_base(paths, nodes[low:high], needed[root], tally, barred)
        if len(items) and room >= 0:
            found, rows, room = mine_base(
                root, items, bits, needed[root], kind, max_size, clashes, clash_offsets, found, rows, room
            )
    return found[:rows], room


@kernel()
def spell_out(found: Ints, rows: Longs, offsets: Longs) -> Ints:
    """The items of the itemsets in `rows`, end to end."""
    items = np.empty(offsets[-1], np.int32)
    for index in range(len(rows)):
        row = rows[index]
        for place in range(offsets[index + 1] - 1, offsets[index] - 1, -1):
            items[place] = found[row, ITEM]
            row = found[row, PARENT]
    return items
