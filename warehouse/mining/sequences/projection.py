"""PrefixSpan's kernel: depth-first pattern growth over projected databases.

All working data are two-column rows of one array, the arena, which is used as a stack.

- An *entry* is (item, event). A run of entries that ends in a sentinel is a projected database.
- An *occurrence* is (the entry at which a match ends, the last event in its window). Of the matches that end at
  one entry only the latest to start is kept, so both columns ascend along a pattern's occurrences.
- An *extension* is (code, entry, window end): one way to add an item to one occurrence.
"""

import numpy as np
from numpy.typing import NDArray

from warehouse.engine.compiled import ZERO, kernel
from warehouse.mining.sequences.search import MAX_LENGTH

Rows = NDArray[np.int32]

SENTINEL = 2**31 - 1
LARGE_DATABASE = 2**16  # extensions: a database this large is copied only if that shrinks it
BASE_CAPACITY, CAPACITY_PER_ENTRY = 2**25, 32  # rows that the arena may hold
SEQUENCE, FIRST_NEXT, LAST_NEXT, WINDOW_END = range(4)  # the columns of `events`
COUNT, LAST_SEQUENCE, EXTENSIONS = range(3)  # the columns of `counts`, which has a row per code
CODE, SUPPORT, LENGTH, BEGIN, END, TOP = range(6)  # the columns of `stack`; `tree` has the first three


@kernel()
def grow_patterns(
    entries: Rows,
    events: Rows,
    items: int,
    task: int,
    found: NDArray[np.int64],
    min_count: int,
    max_size: int,
    max_patterns: int,
    shrink: bool,
    first_only: bool,
) -> Rows:
    """The patterns whose first item belongs to this task, depth first: a row of (last code, count, length).

    `entries` has shape (n_entries, 2) and `events` (n_events + 1, 4).
    `found` is shared, with a counter per task; all stop once its sum passes `max_patterns`.
    `shrink` lets each projection drop the entries that are not frequent in it, which a maximum gap forbids.
    `first_only` keeps one occurrence per sequence, which is enough with no upper limits and one-item events.
    """
    top = len(entries) + 1
    arena = _enlarged(entries, len(entries), top)
    arena[top - 1, 1] = SENTINEL
    extensions = np.empty((2 * top, 3), np.int32)
    counts, seen_codes = np.zeros((2 * items, 3), np.int32), np.empty((2 * items, 1), np.int32)
    stack, tree = np.empty((64, 6), np.int32), np.empty((64, 3), np.int32)
    stack_size = written = length = n_extensions = n_codes = ZERO

    for entry in range(len(entries)):
        item, event = entries[entry, 0], entries[entry, 1]
        if item % len(found) == task:
            n_codes = _count_support(counts, seen_codes, n_codes, 2 * item, events[event, SEQUENCE])
            extensions[n_extensions, 0], extensions[n_extensions, 1] = 2 * item, entry
            extensions[n_extensions, 2] = events[event, WINDOW_END]
            n_extensions += 1

    while True:
        if top > BASE_CAPACITY + CAPACITY_PER_ENTRY * len(entries):
            raise MemoryError
        if len(arena) < top + 2 * n_extensions + 1:
            arena = _enlarged(arena, top, top + 2 * n_extensions + 1)
        if len(stack) < stack_size + n_codes:
            stack = _enlarged(stack, stack_size, stack_size + n_codes)
        siblings, kept = stack_size, 0
        for index in range(n_codes):
            code = seen_codes[index, 0]
            if counts[code, COUNT] >= min_count:
                stack[stack_size, CODE], stack[stack_size, SUPPORT] = code, counts[code, COUNT]
                stack[stack_size, BEGIN] = top
                kept += counts[code, EXTENSIONS]
                counts[code, EXTENSIONS], top = top, top + counts[code, COUNT if first_only else EXTENSIONS]
                stack_size += 1
        if stack_size > siblings:
            copy = shrink and length > 0 and (n_extensions < LARGE_DATABASE or kept < 0.9 * n_extensions)
            top = _project(arena, top, extensions, n_extensions, counts, min_count, copy, first_only)
            for row in range(siblings, stack_size):
                stack[row, LENGTH], stack[row, TOP] = length + 1, top
                stack[row, END] = counts[stack[row, CODE], EXTENSIONS]
            found[task] += stack_size - siblings
            total = 0
            for each in found:
                total += each
            if total > max_patterns:
                break
        for index in range(n_codes):
            code = seen_codes[index, 0]
            counts[code, COUNT] = counts[code, LAST_SEQUENCE] = counts[code, EXTENSIONS] = 0
        if length > MAX_LENGTH:
            found[task] = max_patterns + 1  # stops the other tasks too
        if not stack_size or length > MAX_LENGTH:
            break

        stack_size -= 1
        length, top = stack[stack_size, LENGTH], stack[stack_size, TOP]
        if len(tree) == written:
            tree = _enlarged(tree, written, written)
        for column in range(3):
            tree[written, column] = stack[stack_size, column]
        written, n_extensions, n_codes = written + 1, 0, 0
        if length < max_size:
            begin, end = stack[stack_size, BEGIN], stack[stack_size, END]
            n_extensions, n_codes = _find_extensions(arena, begin, end, events, extensions, counts, seen_codes)
    return tree[:written]


@kernel(_nrt=False)
def expand_patterns(tree: Rows, codes: NDArray[np.int32]) -> None:
    """Writes each pattern's codes in full. In depth-first order, its prefix is a prefix of the pattern before it."""
    start = previous = 0
    for row in range(len(tree)):
        length = tree[row, LENGTH]
        for index in range(length - 1):
            codes[start + index] = codes[previous + index]
        codes[start + length - 1] = tree[row, CODE]
        previous, start = start, start + length


@kernel(_nrt=False)  # allocates nothing, so its loops need not count references
def _find_extensions(
    arena: Rows, begin: int, end: int, events: Rows, extensions: Rows, counts: Rows, seen_codes: Rows
) -> tuple[int, int]:
    """Scans the entries that can extend the occurrences. Returns the number of extensions and of distinct codes."""
    n_extensions = n_codes = ZERO
    pending = begin  # the first occurrence that the current entry is too early to follow
    range_start = events[arena[arena[begin, 0], 1], FIRST_NEXT]
    range_end = next_window_end = -1
    for row in range(begin, end):
        entry, window_end = arena[row, 0], arena[row, 1]
        match_event = arena[entry, 1]
        sequence, last = events[match_event, SEQUENCE], min(events[match_event, LAST_NEXT], window_end)
        stop = arena[row + 1, 0] if row + 1 < end else SENTINEL
        while entry < stop and arena[entry + 1, 1] <= last:
            entry += 1
            code, event = 2 * arena[entry, 0], arena[entry, 1]
            while range_start <= event:
                next_window_end = arena[pending, 1]
                range_end = min(events[arena[arena[pending, 0], 1], LAST_NEXT], next_window_end)
                pending += 1
                range_start = events[arena[arena[pending, 0], 1], FIRST_NEXT] if pending < end else SENTINEL
            if event <= range_end:  # a new step (S-extension)
                n_codes = _count_support(counts, seen_codes, n_codes, code, sequence)
                extensions[n_extensions, 0], extensions[n_extensions, 1] = code, entry
                extensions[n_extensions, 2] = next_window_end
                n_extensions += 1
            if event == match_event:  # the same step (I-extension)
                n_codes = _count_support(counts, seen_codes, n_codes, code + 1, sequence)
                extensions[n_extensions, 0], extensions[n_extensions, 1] = code + 1, entry
                extensions[n_extensions, 2] = window_end
                n_extensions += 1
    return n_extensions, n_codes


@kernel(_nrt=False)
def _count_support(counts: Rows, seen_codes: Rows, n_codes: int, code: int, sequence: int) -> int:
    """Counts an extension towards its code's support. Sequences are numbered from 1 and visited in order."""
    if counts[code, LAST_SEQUENCE] == 0:
        seen_codes[n_codes, 0] = code
        n_codes += 1
    counts[code, COUNT] += counts[code, LAST_SEQUENCE] != sequence
    counts[code, LAST_SEQUENCE] = sequence
    counts[code, EXTENSIONS] += 1
    return n_codes


@kernel()
def _project(
    arena: Rows,
    top: int,
    extensions: Rows,
    n_extensions: int,
    counts: Rows,
    min_count: int,
    shrink: bool,
    first_only: bool,
) -> int:
    """Writes the frequent extensions as occurrences, at the offsets in `counts`, and their entries as a database."""
    copied = -1
    for extension in range(n_extensions):
        code, entry, window_end = extensions[extension, 0], extensions[extension, 1], extensions[extension, 2]
        if counts[code, COUNT] >= min_count:
            if shrink:
                if entry != copied:
                    arena[top, 0], arena[top, 1] = arena[entry, 0], arena[entry, 1]
                    top, copied = top + 1, entry
                entry = top - 1
            # With no window, its end identifies the sequence.
            if not first_only or counts[code, LAST_SEQUENCE] != -window_end:
                row = counts[code, EXTENSIONS]
                arena[row, 0], arena[row, 1] = entry, window_end
                counts[code, EXTENSIONS], counts[code, LAST_SEQUENCE] = row + 1, -window_end
    arena[top, 1] = SENTINEL
    return top + 1


@kernel()
def _enlarged(rows: Rows, used: int, needed: int) -> Rows:
    if needed >= SENTINEL // 2:
        raise MemoryError
    larger = np.empty((2 * needed + 1, rows.shape[1]), np.int32)
    for row in range(used):
        for column in range(rows.shape[1]):
            larger[row, column] = rows[row, column]
    return larger
