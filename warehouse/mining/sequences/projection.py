"""The compiled heart of PrefixSpan: depth-first growth over projected databases.

All working data are rows of one arena, used as a stack. An *entry* is (item, event), and a run of
entries is a database. An *occurrence* is (the entry at which a match ends, the last event that its
window reaches). Of the matches that end at one entry only the latest to start is kept, which makes
both columns rise along a pattern's occurrences. A *hit* is (code, entry, reach): one way to grow.
"""

from typing import cast

import numpy as np
from numpy.typing import NDArray

from warehouse.mining.compiled import kernel
from warehouse.mining.sequences.search import LONGEST

Rows = NDArray[np.int32]

NEVER = 2**31 - 1
LARGE = 2**16  # hits; a database this large is copied only if that makes it smaller
LEAST_ROOM, ROOM_PER_ENTRY = 2**25, 32  # rows that the arena may hold
ZERO = cast(int, np.int64(0))  # a literal 0 would have numba compile each callee twice
SEQUENCE, FIRST_NEXT, LAST_NEXT, REACH = range(4)  # the columns of `events`
COUNT, SEEN, HITS = range(3)  # the columns of `tally`, which has a row per code
CODE, SUPPORT, LENGTH, BEGIN, END, TOP = range(6)  # the columns of `stack`; `tree` has the first three


@kernel()
def grow(
    entries: Rows,
    events: Rows,
    items: int,
    piece: int,
    found: NDArray[np.int64],
    min_count: int,
    max_size: int,
    max_patterns: int,
    shrink: bool,
    first_only: bool,
) -> Rows:
    """The patterns whose first item falls to this piece, depth first: a row of (last code, count, length).

    `found` is shared, with a counter per piece; all stop once its sum passes `max_patterns`.
    `shrink` lets each projection drop the entries that are not frequent in it, which a maximum gap forbids.
    `first_only` keeps one occurrence a sequence: enough with no upper limits and one item an event.
    """
    top = len(entries) + 1
    arena = _with_room(entries, len(entries), top)
    arena[top - 1, 1] = NEVER
    hits = np.empty((2 * top, 3), np.int32)
    tally, touched = np.zeros((2 * items, 3), np.int32), np.empty((2 * items, 1), np.int32)
    stack, tree = np.empty((64, 6), np.int32), np.empty((64, 3), np.int32)
    waiting = written = length = hit_count = code_count = ZERO

    for entry in range(len(entries)):
        item, event = entries[entry, 0], entries[entry, 1]
        if item % len(found) == piece:
            code_count = _note(tally, touched, code_count, 2 * item, events[event, SEQUENCE])
            hits[hit_count, 0], hits[hit_count, 1], hits[hit_count, 2] = 2 * item, entry, events[event, REACH]
            hit_count += 1

    while True:
        if top > LEAST_ROOM + ROOM_PER_ENTRY * len(entries):
            raise MemoryError
        if len(arena) < top + 2 * hit_count + 1:
            arena = _with_room(arena, top, top + 2 * hit_count + 1)
        if len(stack) < waiting + code_count:
            stack = _with_room(stack, waiting, waiting + code_count)
        siblings, kept = waiting, 0
        for place in range(code_count):
            code = touched[place, 0]
            if tally[code, COUNT] >= min_count:
                stack[waiting, CODE], stack[waiting, SUPPORT] = code, tally[code, COUNT]
                stack[waiting, BEGIN] = top
                kept += tally[code, HITS]
                tally[code, HITS], top = top, top + tally[code, COUNT if first_only else HITS]
                waiting += 1
        if waiting > siblings:
            copy = shrink and length > 0 and (hit_count < LARGE or kept < 0.9 * hit_count)
            top = _project(arena, top, hits, hit_count, tally, min_count, copy, first_only)
            for row in range(siblings, waiting):
                stack[row, LENGTH], stack[row, TOP] = length + 1, top
                stack[row, END] = tally[stack[row, CODE], HITS]
            found[piece] += waiting - siblings
            total = 0
            for each in found:
                total += each
            if total > max_patterns:
                break
        for place in range(code_count):
            code = touched[place, 0]
            tally[code, COUNT] = tally[code, SEEN] = tally[code, HITS] = 0
        if length > LONGEST:
            found[piece] = max_patterns + 1  # stops the other pieces too
        if not waiting or length > LONGEST:
            break

        waiting -= 1
        length, top = stack[waiting, LENGTH], stack[waiting, TOP]
        if len(tree) == written:
            tree = _with_room(tree, written, written)
        for column in range(3):
            tree[written, column] = stack[waiting, column]
        written, hit_count, code_count = written + 1, 0, 0
        if length < max_size:
            begin, end = stack[waiting, BEGIN], stack[waiting, END]
            hit_count, code_count = _sweep(arena, begin, end, events, hits, tally, touched)
    return tree[:written]


@kernel(_nrt=False)
def spell(tree: Rows, codes: NDArray[np.int32]) -> None:
    """Writes out each pattern in full. All but its last code begin the pattern before it too."""
    start = previous = 0
    for row in range(len(tree)):
        length = tree[row, LENGTH]
        for place in range(length - 1):
            codes[start + place] = codes[previous + place]
        codes[start + length - 1] = tree[row, CODE]
        previous, start = start, start + length


@kernel(_nrt=False)  # allocates nothing, so its loops need not count references
def _sweep(arena: Rows, begin: int, end: int, events: Rows, hits: Rows, tally: Rows, touched: Rows) -> tuple[int, int]:
    """Visits once each entry that can follow or join the occurrences. Gives how many hits and codes it met."""
    hit_count = code_count = ZERO
    coming = begin  # the first occurrence that the entry at hand is too early to follow
    opens = events[arena[arena[begin, 0], 1], FIRST_NEXT]
    closes = follow_reach = -1
    for row in range(begin, end):
        entry, reach = arena[row, 0], arena[row, 1]
        own = arena[entry, 1]
        sequence, last = events[own, SEQUENCE], min(events[own, LAST_NEXT], reach)
        stop = arena[row + 1, 0] if row + 1 < end else NEVER
        while entry < stop and arena[entry + 1, 1] <= last:
            entry += 1
            code, event = 2 * arena[entry, 0], arena[entry, 1]
            while opens <= event:
                follow_reach = arena[coming, 1]
                closes = min(events[arena[arena[coming, 0], 1], LAST_NEXT], follow_reach)
                coming += 1
                opens = events[arena[arena[coming, 0], 1], FIRST_NEXT] if coming < end else NEVER
            if event <= closes:
                code_count = _note(tally, touched, code_count, code, sequence)
                hits[hit_count, 0], hits[hit_count, 1], hits[hit_count, 2] = code, entry, follow_reach
                hit_count += 1
            if event == own:
                code_count = _note(tally, touched, code_count, code + 1, sequence)
                hits[hit_count, 0], hits[hit_count, 1], hits[hit_count, 2] = code + 1, entry, reach
                hit_count += 1
    return hit_count, code_count


@kernel(_nrt=False)
def _note(tally: Rows, touched: Rows, code_count: int, code: int, sequence: int) -> int:
    """Tallies a hit. Sequences are numbered from 1 and met in order."""
    if tally[code, SEEN] == 0:
        touched[code_count, 0] = code
        code_count += 1
    tally[code, COUNT] += tally[code, SEEN] != sequence
    tally[code, SEEN] = sequence
    tally[code, HITS] += 1
    return code_count


@kernel()
def _project(
    arena: Rows, top: int, hits: Rows, hit_count: int, tally: Rows, min_count: int, shrink: bool, first_only: bool
) -> int:
    """Writes the frequent hits as occurrences, where the tally points, and their entries as a new database."""
    copied = -1
    for hit in range(hit_count):
        code, entry, reach = hits[hit, 0], hits[hit, 1], hits[hit, 2]
        if tally[code, COUNT] >= min_count:
            if shrink:
                if entry != copied:
                    arena[top, 0], arena[top, 1] = arena[entry, 0], arena[entry, 1]
                    top, copied = top + 1, entry
                entry = top - 1
            if not first_only or tally[code, SEEN] != -reach:  # with no window, a reach names a sequence
                row = tally[code, HITS]
                arena[row, 0], arena[row, 1] = entry, reach
                tally[code, HITS], tally[code, SEEN] = row + 1, -reach
    arena[top, 1] = NEVER
    return top + 1


@kernel()
def _with_room(rows: Rows, used: int, needed: int) -> Rows:
    if needed >= NEVER // 2:
        raise MemoryError
    larger = np.empty((2 * needed + 1, rows.shape[1]), np.int32)
    for row in range(used):
        for column in range(rows.shape[1]):
            larger[row, column] = rows[row, column]
    return larger
