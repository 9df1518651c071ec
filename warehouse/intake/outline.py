"""Finds the totals of a pivot table in compact form, where each group follows its total and looks just like it.

Nothing marks those totals, so the whole table must add up, to a grand total that says what it is.
"""

from collections.abc import Sequence

from warehouse.intake.totals import UNIT, Entry, Findings

MAX_DEPTH = 4
NOISE = UNIT // 1000


def find_outline(entries: Sequence[Entry]) -> Findings | None:
    """None if the table is no such outline."""
    if len(entries) < 4 or not all(entry.row and not entry.look.gaps for entry in entries):
        return None
    *rows, grand = entries
    if not grand.is_plainly_labelled or not any(grand.sums[column] for column in grand.amounts):
        return None

    def end_of_group(total: Entry, at: int, depth: int, subtotals: list[Entry]) -> int | None:
        """Where the rows from `at` that add up to a total end, if they have `depth` levels of subtotals."""
        left = {column: total.sums[column] for column in grand.amounts}
        while at < len(rows):
            row = rows[at]
            if depth:
                subtotals.append(row)
            if (end := end_of_group(row, at + 1, depth - 1, subtotals) if depth else at + 1) is None:
                return None
            at, left = end, {column: rest - row.sums[column] for column, rest in left.items()}
            may_end = at == len(rows) or (total is not grand and any(rows[at].counts))  # zeros stay in the group
            if may_end and all(abs(rest) <= NOISE for rest in left.values()):
                return at
        return None

    for depth in range(1, MAX_DEPTH + 1):
        totals = [grand]
        if end_of_group(grand, 0, depth, totals):
            return Findings(totals=[entry.position for entry in totals])
    return None
