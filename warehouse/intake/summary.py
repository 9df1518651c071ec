"""Judges the summary that ends a report: totals split by kind, and averages, counts or taxes among the totals."""

from collections.abc import Sequence
from dataclasses import replace

from warehouse.intake import cells
from warehouse.intake.totals import ADDS_UP, CERTAIN, DOES_NOT_ADD_UP, DOUBTFUL, FOLLOWS, Entry, Findings, fit_of

MAX_FIGURES = 3  # how many rows after a grand total belong to the summary, whatever they look like


def judge_summary(entries: Sequence[Entry], steps: Sequence[int], is_dated: bool, found: Findings) -> None:
    """Adds the rows of the summary that are no plain sum of the rows above them."""
    entries, totals = [entry for entry in entries if any(entry.counts)], set(found.totals)
    start = _summary_start(entries, {*totals, *found.doubtful})
    data = [entry for entry in entries[:start] if entry.position not in totals]
    if not data:
        return
    undated = sum(bool(entry.row) and not entry.look.is_dated for entry in data)
    needs_date = is_dated and undated * 10 < sum(entry.last_position - entry.position + 1 for entry in data)
    summary = entries[start:]
    parts = [each for each in summary if _says_total(each) or (needs_date and not each.look.is_dated)]
    _find_split_totals([each for each in parts if each.position not in totals], _added(data), steps, found)

    totals = set(found.totals)
    last_total = max(totals, default=-1)
    follows_total = False
    for entry in summary:
        if entry.position not in totals and entry.position not in found.doubtful and not entry.look.is_dated:
            if follows_total and entry.position < last_total:
                found.kept.append(entry.position)
            elif needs_date and _says_total(entry) and entry.position > last_total:
                found.doubtful[entry.position] = DOES_NOT_ADD_UP
            elif follows_total and (needs_date or entry.look.is_bare or not entry.look.gaps):
                found.doubtful[entry.position] = FOLLOWS
        is_sum_of_all = entry.position in found.grand_totals
        follows_total |= is_sum_of_all or entry.position == last_total or entry.position in found.doubtful


def _says_total(entry: Entry) -> bool:
    """Not if the word is just inside a name, in a row that is otherwise like a sale."""
    if entry.look.label is None:
        return False
    words = entry.row[entry.look.label].split()
    return entry.look.is_bare or entry.is_plainly_labelled or cells.has_total_word(f"{words[0]} {words[-1]}")


def _summary_start(entries: Sequence[Entry], totals: set[int]) -> int:
    """The index from which all rows stand out, or follow closely on a row that says just "Total"."""
    start = len(entries)
    for index in range(max(start - 1 - MAX_FIGURES, 0), start):
        if entries[index].position in totals and entries[index].is_plainly_labelled:
            start = index if all(entry.row and not entry.look.is_dated for entry in entries[index:]) else start
            break
    while start and entries[start - 1].look.stands_out:
        start -= 1
    return start


def _find_split_totals(parts: Sequence[Entry], whole: Entry, steps: Sequence[int], found: Findings) -> None:
    """Finds the runs of rows that together are the sum of the table, as the totals of cash and of cards are."""
    start, is_split = 0, False
    for end in range(1, min(len(parts), 1000) + 1):
        run = parts[start:end]
        added = _added(run)
        fit = fit_of(added, whole.sums, whole.counts, steps) if any(added.sums[at] for at in added.amounts) else None
        if not (fit and fit.points):
            continue
        start, is_split = end, is_split or len(run) > 1
        points = min(entry.points for entry in run) + fit.points + 1
        is_like_a_record = any(
            (entry.look.is_dated or entry.has_own_id or entry.has_common_label) and not entry.is_plainly_labelled
            for entry in run
        )
        if is_split and points >= CERTAIN and not is_like_a_record:
            found.totals += [entry.position for entry in run]
        elif is_split and points >= DOUBTFUL:
            found.doubtful |= {entry.position: ADDS_UP.format("above it, with those beside it") for entry in run}


def _added(entries: Sequence[Entry]) -> Entry:
    return replace(
        entries[-1],
        sums=[*map(sum, zip(*(entry.sums for entry in entries), strict=True))],
        counts=[*map(sum, zip(*(entry.counts for entry in entries), strict=True))],
        amounts={at for entry in entries for at in entry.amounts},
    )
