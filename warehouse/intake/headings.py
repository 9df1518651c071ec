"""Finds the headings of a report's groups, which may be nested, and its footers."""

import math
from collections.abc import Sequence

from warehouse.intake import cells
from warehouse.intake.totals import Entry, Findings, Label


def add_headings(entries: Sequence[Entry], found: Findings) -> None:
    """Adds the lone texts that open the groups of subtotals, and the rows without numbers after the last total.

    A lone text is a heading if it stands between groups, or if a total names it.
    """
    totals = set(found.totals)
    last = next((entry.position for entry in reversed(entries) if any(entry.counts)), None)
    footers_start = last if last is not None and last in totals else math.inf
    opened: list[Entry] = []  # the outermost first
    headings: set[int] = set()
    is_between_groups = True
    for entry in entries:
        is_lone_text = cells.is_lone_text(entry.row)
        may_close = entry.position in totals or (entry.look.label is not None and not any(entry.counts))
        named = next((each for each in reversed(opened) if _names(entry, each)), None) if may_close else None
        if entry.position in totals or named:  # a group with no amounts has an empty total
            if entry.position not in totals:
                found.totals.append(entry.position)
            opened = opened[: opened.index(named) + 1] if named else [e for e in opened if e.position in headings]
            if opened:
                heading = opened.pop()
                headings.add(heading.position)
                span = heading.position, entry.position
                found.labels += [Label(at, text.strip(), *span) for at, text in heading.texts.items()]
            is_between_groups = True
        elif entry.position > footers_start and entry.look.stands_out and not entry.look.is_dated:
            headings.add(entry.position)
        elif is_lone_text and totals:
            opened += [entry] if entry.is_heading else []
            if is_between_groups and len(totals) > 1:
                headings.add(entry.position)
        else:
            is_between_groups = False
    found.headings = sorted(headings)
    for position in (*found.totals, *found.headings):
        found.doubtful.pop(position, None)


def _names(total: Entry, heading: Entry) -> bool:
    name = "".join(heading.row).strip().casefold()
    return any(f" {name} " in f" {text.casefold()} " for text in total.texts.values())
