"""The `sequences` method."""

from contextlib import suppress
from dataclasses import replace

from warehouse.engine.render import Name, compose, render
from warehouse.errors import DataError, OptionError, counted
from warehouse.mining.method import Job, OnDemand, Result
from warehouse.mining.patterns.baskets import Baskets, encode
from warehouse.mining.patterns.limit import TooMany, refusal
from warehouse.mining.patterns.lines import read_layout
from warehouse.mining.patterns.options import BasketOptions
from warehouse.mining.sequences.levelwise import CostLimitExceeded, levelwise_search
from warehouse.mining.sequences.options import Sequences
from warehouse.mining.sequences.rules import sequence_rules
from warehouse.mining.sequences.search import MAX_LENGTH, Search

# `auto` runs SPADE up to this many input rows and estimated joined rows, and otherwise PrefixSpan.
# Both are counted from the input, so the same input and options always give the same choice.
AUTO_MAX_ROWS, AUTO_MAX_JOINED_ROWS = 200_000, 20_000_000


def sequences(job: Job, options: Sequences) -> Result:
    """Find the sets of items that follow one another in many sequences.

    The side result `rules` says what comes next, with confidence and lift.
    """
    db = job.db
    notes: list[str] = []
    lines, total = _number_events(job, options, notes)
    min_count = options.min_count_among(total)
    baskets = _number_items(job, options, lines, min_count)
    search = Search(
        lines=lines,
        events=db.view("event_ranges", render("mining/sequences/event_ranges", lines=lines, gaps=options.gaps)),
        baskets=baskets,
        gaps=options.gaps,
        min_count=min_count,
        max_size=min(options.max_size or MAX_LENGTH + 1, MAX_LENGTH + 1),
        max_patterns=options.max_patterns,
    )
    patterns = _search_within_limit(job, options, search, total)
    if not db.count(patterns):
        notes.append(f"No item is in {min_count:,} of the {counted(total, 'sequence')}. Lower the threshold.")

    decoded = _decoded(job, patterns, baskets.items)
    shown = _decoded(job, _closed(job, options, patterns), baskets.items) if options.kind == "closed" else decoded
    main = render("mining/sequences/patterns", decoded=shown, total=total, min_size=options.min_size)
    return Result(
        main, OnDemand({"rules": lambda: sequence_rules(job, options, search, patterns, decoded, total)}), notes=notes
    )


def _run_algorithm(job: Job, options: Sequences, search: Search) -> Name:
    search.precheck_limit(job.db)
    if options.algorithm == "spade" or options.algorithm == "gsp":
        return levelwise_search(job, search, options.algorithm)
    if options.algorithm == "auto" and job.db.count(search.lines) <= AUTO_MAX_ROWS:
        with suppress(CostLimitExceeded):
            return levelwise_search(job, search, "spade", AUTO_MAX_JOINED_ROWS)
    from warehouse.mining.sequences.prefixspan import prefixspan

    return prefixspan(job, search)


def _search_within_limit(job: Job, options: Sequences, search: Search, total: int) -> Name:
    def count_at(min_count: int, limit: int) -> int:
        if min_count > job.db.value(compose("select max(lines) from {}", search.baskets.items)):
            return 0
        with search.baskets.trial():
            return job.db.count(_run_algorithm(job, options, replace(search, min_count=min_count, max_patterns=limit)))

    try:
        return _run_algorithm(job, options, search)
    except TooMany:
        raise refusal(
            "pattern",
            search.max_patterns,
            failed=search.min_count,
            total=total,
            count_at=count_at,
            advice="max_size, max_gap and window also narrow the search.",
        ) from None


def _number_items(job: Job, options: Sequences, lines: Name, min_count: int) -> Baskets:
    """Numbers the frequent items as itemset mining does, treating each event as a basket."""
    events = replace(job, source=lines, columns=job.db.columns(lines))
    as_baskets = BasketOptions(basket=["event"], item="item", label=options.label and "label", min_count=min_count)
    return encode(events, read_layout(events, as_baskets), wanted=[])


def _number_events(job: Job, options: Sequences, notes: list[str]) -> tuple[Name, int]:
    """The input as numbered sequences and events, and how many sequences it has."""
    db = job.db
    keys = [Name(f"key_{number}") for number in range(len(options.sequence))]
    query = render(
        "mining/sequences/numbered_events", rows=job.source, options=options, keys=keys, scale=_gap_scale(job, options)
    )
    lines = db.step("numbered_events", query)
    [(total, kept)] = db.rows(compose("select coalesce(max(sequence), 0), count(*) from {}", lines))
    if left_out := db.count(job.source) - kept:
        notes.append(f"Left out {counted(left_out, 'row')} with a NULL sequence or order.")
    return lines, total


def _gap_scale(job: Job, options: Sequences) -> str | None:
    """Whether gaps are measured in time or in numbers; None if none is measured on the order's values."""
    order, kind = options.order, job.columns[options.order]
    if kind == "VARCHAR":
        raise OptionError(
            "order", f'column "{order}" holds text, in which 10 sorts before 2. Cast it to a number or a date.'
        )
    is_time = kind.startswith(("DATE", "TIME", "INTERVAL")) and not kind.endswith("]")
    scale = None
    for option, gap in options.gaps.items():
        if not gap or gap.scale == "steps":
            continue
        scale = gap.scale
        if scale == "time" and not is_time:
            raise OptionError(option, f'column "{order}" holds {kind}, not dates or times.')
        if scale == "number" and not job.is_numeric(order):
            units = f'"{gap.amount} days" or ' if is_time else ""
            raise OptionError(option, f'column "{order}" holds {kind}, so give a unit: {units}"{gap.amount} steps".')
    if scale and kind.startswith(("DATE", "TIMESTAMP", "FLOAT", "DOUBLE")):
        not_finite = compose("select count(*) from {} where not isfinite({})", job.source, Name(order))
        if rows := job.db.value(not_finite):
            raise DataError(
                f'Column "{order}" is not finite in {counted(rows, "row")}, so gaps cannot be measured.\n'
                "Leave those rows out with where."
            )
    return scale


def _closed(job: Job, options: Sequences, patterns: Name) -> Name:
    query = render("mining/sequences/subpatterns", patterns=patterns, contiguous=options.max_gap)
    subpatterns = job.db.view("subpatterns", query)
    return job.db.view("closed_patterns", render("mining/sequences/closed", patterns=patterns, subpatterns=subpatterns))


def _decoded(job: Job, patterns: Name, items: Name) -> Name:
    return job.db.view("decoded_patterns", render("mining/sequences/decoded", patterns=patterns, items=items))
