"""Counts each file's rows, explains the rejected ones, and enforces max_rejects."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping

from warehouse.engine.render import render
from warehouse.errors import counted
from warehouse.intake.batch import Reject, RejectsError, RowCounts
from warehouse.intake.diagnose import Diagnosis, diagnose_value
from warehouse.intake.exclusions import Exclusions
from warehouse.intake.scan import Scanner
from warehouse.intake.tables import EXTRA_REJECTS, Table
from warehouse.project.declaration import Origin

MAX_REJECTS_SHOWN = 5


def declared_at(origin: Origin, *keys: str) -> str:
    """The phrase " in FILE (line N)" for a setting, or nothing if it was not declared in a file."""
    for key in keys:
        origin /= key
    return f" in {origin.file} (line {origin.line})" if origin.file else ""


def count_rows_and_rejects(
    scanner: Scanner, exclusions: Exclusions, starts: Mapping[int, int]
) -> tuple[dict[int, RowCounts], list[Reject]]:
    """Each file's row counts, and the rejects. Raises if there are more rejects than max_rejects.

    `starts` has the position of each table's first row.
    """
    db, limit = scanner.db, scanner.format.max_rejects
    tables = {table.file.id: table for table in scanner.tables}
    row_counts = {table.load_id: RowCounts() for table in scanner.tables}
    for id, loaded, collapsed, rejected in db.rows(
        render("intake/row_counts", rows=exclusions.rows, excluded=exclusions.excluded)
    ):
        row_counts[id] = RowCounts(loaded, collapsed, rejected)
    for table in scanner.tables:
        row_counts[table.load_id].rejected += table.reject_count
    count = sum(counts.rejected for counts in row_counts.values())
    if not count:
        return row_counts, []

    scanner.detector.require_one_date_order(exclusions.excluded, scanner.tables)
    found: defaultdict[int, dict[int, tuple[str, str | None, str | None]]] = defaultdict(dict)
    listing = render("intake/rejects", excluded=exclusions.excluded, limit=limit + EXTRA_REJECTS)
    in_order = sorted(starts, key=starts.__getitem__)
    for position, cause, name, value in db.rows(listing):
        id = in_order[bisect_right(in_order, position, key=starts.__getitem__) - 1]
        found[id][position - starts[id]] = (cause, name, value)
    diagnosed: list[tuple[Reject, Diagnosis]] = []
    for id, table in tables.items():
        lines = table.lines_of(db, found[id])
        of_file = [(reject, Diagnosis(reject.reason, _structure_advice(table, reject))) for reject in table.rejects]
        for ordinal, (cause, name, value) in found[id].items():
            diagnosis = _diagnose(scanner, table, cause, name, value or "")
            of_file.append((Reject(table.file.label, lines[ordinal], name, value, diagnosis.reason), diagnosis))
        diagnosed += sorted(of_file, key=lambda each: each[0].line or 0)
    rejects = [reject for reject, _ in diagnosed]
    for reject, diagnosis in diagnosed:
        if diagnosis.is_fatal:
            raise RejectsError(f"{_reject_message(reject)}\n{diagnosis.advice}", rejects)
    if count > limit:
        message = [_reject_message(reject) for reject in rejects[:MAX_REJECTS_SHOWN]]
        if count > MAX_REJECTS_SHOWN or limit:
            message.append(f"In all, {counted(count, 'row')} rejected; max_rejects is {limit:,}.")
        advice = diagnosed[0][1].advice
        message.append(advice if advice.endswith(".") else f"{advice}, or set max_rejects to load the rest.")
        raise RejectsError("\n".join(message), rejects)
    return row_counts, rejects


def _reject_message(reject: Reject) -> str:
    location = reject.file + (f", line {reject.line}" if reject.line else "")
    location += f", column {reject.column_name}" if reject.column_name else ""
    if reject.value is None:
        return f"{location}: the row {reject.reason}."
    value = " ".join(reject.value.splitlines())
    return f'{location}: "{value if len(value) <= 80 else value[:79] + "…"}" {reject.reason}.'


def _structure_advice(table: Table, reject: Reject) -> str:
    """For a row that is rejected before any cast: a ragged one, which has its text as value, or a doubtful total."""
    if reject.value is None:
        return "If it is data, set find_totals to false. If it is not, remove it"
    if table.reject_count > len(table.sample) and reject.line in (2, 3):
        return (
            "Check delimiter, header and skip_lines, and that fields which hold the delimiter are quoted. "
            "If each line lists a basket's items, set layout to baskets."
        )
    return "Correct the row (a field that holds the delimiter needs quotes)"


def _diagnose(scanner: Scanner, table: Table, cause: str, name: str | None, value: str) -> Diagnosis:
    if cause == "no key":
        return Diagnosis(
            "has no value here, and this column identifies it", "Correct the row, give the column a `fill`"
        )
    if cause == "conflict":
        return Diagnosis(
            "identifies several rows of this file, and they differ",
            "Correct them, declare a key or grain that tells them apart",
        )
    assert name is not None
    column, where = scanner.columns[name], declared_at(scanner.format.origin, "columns", name)
    if cause == "invalid derived":
        return Diagnosis(
            f"is what its sql gives, and does not fit {column.type}", f"Change its type or set `round: true`{where}"
        )
    return diagnose_value(value, name, column, scanner.format, scanner.detector.known_formats(table), where)
