"""PrefixSpan (Pei et al., 2001): passes the events to the compiled search, and its patterns back to SQL."""

import numpy as np

from warehouse.engine.arrays import to_columns, to_lists, to_numpy, to_table
from warehouse.engine.compiled import in_parallel
from warehouse.engine.render import Name, compose
from warehouse.errors import DataError
from warehouse.mining.method import Job
from warehouse.mining.sequences.projection import LENGTH, SUPPORT, Rows, expand_patterns, grow_patterns
from warehouse.mining.sequences.search import Search

TASKS_PER_THREAD = 4


def prefixspan(job: Job, search: Search) -> Name:
    entries, events = _entries(job, search), _events(job, search)
    threads, items = job.db.threads, search.baskets.item_count + 1
    found = np.zeros(min(items, threads * TASKS_PER_THREAD), np.int64)
    limits = min(search.min_count, len(events)), search.max_size, search.max_patterns
    shrink = search.gaps["max_gap"] is None
    first_only = not search.is_bounded and bool(np.diff(entries[:, 1]).all())

    def work(task: int) -> Rows:
        job.progress.update(f"{found.sum():,} patterns")
        return grow_patterns(entries, events, items, task, found, *limits, shrink, first_only)

    try:
        tree = np.concatenate(in_parallel(work, range(len(found)), threads))
    except MemoryError:
        raise DataError(
            "The search goes too deep into long sequences to fit in memory. Set max_size, or raise the threshold."
        ) from None
    search.check_limits(int(found.sum()), tree[:, LENGTH].max(initial=0))
    codes = np.empty(tree[:, LENGTH].sum(), np.int32)
    expand_patterns(tree, codes)
    lists = to_lists(codes, tree[:, LENGTH])
    return job.db.share("frequent_patterns", to_table({"codes": lists, "count": tree[:, SUPPORT].astype(np.int64)}))


def _entries(job: Job, search: Search) -> Rows:
    """Distinct (item, event) rows, sorted by event and then by item."""
    query = compose("select basket * {} + item from {}", 2**32, search.baskets.encoded_lines)
    keys = np.sort(to_numpy(job.db.arrow(query)[0]))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return np.column_stack([keys & 0xFFFFFFFF, keys >> 32]).astype(np.int32)


def _events(job: Job, search: Search) -> Rows:
    """A row of (sequence, first_next, last_next, window_end) for each event number."""
    if any(search.gaps.values()):
        pattern = "select event, sequence, first_next, last_next, window_end from {}"
        event, *columns = to_columns(job.db.arrow(compose(pattern, search.events)))
    else:  # any later event may come next, so the window functions can be skipped
        event, sequence = to_columns(job.db.arrow(compose("select event, sequence from {}", search.lines)))
        last = np.zeros(sequence.max(initial=0) + 1, np.int64)
        np.maximum.at(last, sequence, event)
        columns = [sequence, event + 1, *[last[sequence]] * 2]
    events = np.zeros((event.max(initial=0) + 1, 4), np.int32)
    for index, column in enumerate(columns):
        events[event, index] = column
    return events
