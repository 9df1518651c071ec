"""The FP-growth kernels. Items are numbered from 1, and paths run from high numbers down to low ones."""

import numpy as np
from numpy.typing import NDArray

from warehouse.mining.compiled import kernel

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]

PARENT, ITEM, COUNT, SIZE, LISTED = range(5)  # the columns of tree nodes (the first two) and of itemsets
FREQUENT, CLOSED, MAXIMAL = range(3)
NO_ROWS = -1


@kernel()
def build_tree(basket: Ints, item: Ints, baskets: int, items: int, whole: bool) -> tuple[Ints, Longs, Ints, Ints]:
    """The FP-tree's nodes, and each item's conditional base: offsets into arrays of nodes and weights.

    Items go in one at a time, from the most common, while each basket remembers the node it has reached.
    So a node's only possible match is its newest child, and nothing is sorted or hashed.
    A base is the paths up from an item's nodes or, if `whole`, from the ends of its baskets.
    """
    edges = np.zeros(items + 3, np.int64)
    for row in range(len(item)):
        edges[items - item[row] + 2] += 1
    for rank in range(items + 2):
        edges[rank + 1] += edges[rank]
    holders = np.empty(len(item), np.int32)
    for row in range(len(item)):
        rank = items - item[row] + 1
        holders[edges[rank]] = basket[row]
        edges[rank] += 1

    nodes = np.zeros((len(item) + 1, 2), np.int32)
    weights = np.zeros(len(item) + 1, np.int32)
    newest = np.zeros(len(item) + 1, np.int32)
    reached = np.zeros(baskets, np.int32)
    starts = np.zeros(len(item) + 1, np.int32)
    offsets = np.ones(items + 1, np.int64)  # item i's base is offsets[i] up to offsets[i - 1]
    made = used = 1
    for current in range(items, 0, -1):
        first = made
        for row in range(edges[items - current], edges[items - current + 1]):
            node = reached[holders[row]]
            if node >= first:  # the item is in this basket twice
                continue
            if newest[node] < first:
                nodes[made, PARENT], nodes[made, ITEM] = node, current
                newest[node] = made
                made += 1
            reached[holders[row]] = newest[node]
            if whole:
                starts[used], weights[used] = holders[row], 1
                used += 1
            else:
                starts[newest[node]] = newest[node]
                weights[newest[node]] += 1
        offsets[current - 1] = used if whole else made
    if whole:
        for row in range(1, used):
            starts[row] = reached[starts[row]]
    return nodes, offsets, starts, weights


@kernel()
def conditional_base(
    nodes: Ints, starts: Ints, weights: Ints, needed: int, tally: Ints, barred: Ints
) -> tuple[Ints, NDArray[np.uint64]]:
    """The frequent items of one base in rising order, and their bitmaps over its baskets."""
    # All paths climb a step at a time, through a queue, so that their reads from memory overlap.
    queue = np.empty((len(starts) * 12, 2), np.int32)  # a path and its node; once visited, its item
    firsts = np.zeros(len(starts) + 1, np.int64)  # each path's first bit
    for path in range(len(starts)):
        queue[path, 0], queue[path, 1] = path, starts[path]
        firsts[path + 1] = firsts[path] + weights[path]
    seen = np.empty(len(tally), np.int32)
    done, length, distinct = 0, len(starts), 0
    while done < length:
        if 2 * length - done >= len(queue):
            queue = np.concatenate((queue, queue))
        step = length
        for entry in range(done, step):
            path, node = queue[entry, 0], queue[entry, 1]
            queue[entry, 1] = item = nodes[node, ITEM]
            seen[distinct] = item
            distinct += tally[item] == 0
            tally[item] += weights[path]
            queue[length, 0], queue[length, 1] = path, nodes[node, PARENT]
            length += nodes[node, PARENT] != 0
        done = step
    for item in barred:
        tally[item] = 0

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

    bitmaps = np.zeros((kept + 1, (firsts[-1] + 63) // 64), np.uint64)  # row 0 takes the infrequent items
    for entry in range(length if kept else 0):
        path, slot = queue[entry, 0], tally[queue[entry, 1]]
        bit, end = firsts[path], firsts[path + 1]
        while bit < end:
            span = min(end - bit, 64 - (bit & 63))
            bitmaps[slot, bit >> 6] |= (~np.uint64(0) >> np.uint64(64 - span)) << np.uint64(bit & 63)
            bit += span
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
    tree: tuple[Ints, Longs, Ints, Ints],
    needed: Longs,
    kind: int,
    max_size: int,
    clashes: Ints,
    clash_offsets: Longs,
    room: int,
) -> tuple[Ints, int]:
    """The itemsets that start with any of `roots`, and what is left of `room`."""
    nodes, offsets, starts, weights = tree
    tally = np.zeros(len(offsets), np.int32)
    found = np.empty((1024, 5), np.int32)
    rows = len(found[:0])  # a literal 0 would have mine_base compiled twice
    for root in roots:
        low, high = offsets[root], offsets[root - 1]
        barred = clashes[clash_offsets[root] : clash_offsets[root + 1]]
        items, bits = conditional_base(nodes, starts[low:high], weights[low:high], needed[root], tally, barred)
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
