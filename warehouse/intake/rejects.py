"""Accounts for every row, and says what is wrong with the rejected ones."""

import re
from collections import defaultdict
from typing import NamedTuple

from warehouse.engine.render import render
from warehouse.errors import counted
from warehouse.intake import spelling
from warehouse.intake.batch import Reject, RejectsError, Tally
from warehouse.intake.opener import EXTRA_REJECTS
from warehouse.intake.scan import Scanner
from warehouse.intake.sieve import Sieve
from warehouse.intake.tables import Table
from warehouse.project.declaration import Origin
from warehouse.project.sources import Column

SHOWN = 5
NOUNS = {"integer": "an integer", "double": "a number", "boolean": "true or false", "timestamptz": "a timestamp"}


class Verdict(NamedTuple):
    reason: str  # follows the value in a sentence
    advice: str  # a whole sentence, or one that "or set max_rejects" can end
    is_fatal: bool = False  # if the row is not at fault, max_rejects does not excuse it


def declared_at(origin: Origin, *keys: str) -> str:
    """Words that point to a declaration, if there is one."""
    for key in keys:
        origin /= key
    return f" in {origin.file} (line {origin.line})" if origin.file else ""


def account(scanner: Scanner, sieve: Sieve) -> tuple[dict[int, Tally], list[Reject]]:
    """Each file's tally, and the rejects. Raises if there are more than are allowed."""
    db, limit = scanner.db, scanner.format.max_rejects
    tables = {table.file.id: table for table in scanner.tables}
    tallies = {id: Tally(rejected=table.ragged_count) for id, table in tables.items()}
    starts = {}
    for id, start, loaded, collapsed, rejected, totals in db.rows(
        render("intake/tallies", rows=sieve.rows, row=sieve.row, aside=sieve.aside)
    ):
        starts[id] = start
        tallies[id] = Tally(loaded, collapsed, tallies[id].rejected + rejected)
        if totals:
            scanner.opener.notes.append(f"{tables[id].file.label}: left out {counted(totals, 'row')} of totals.")
    count = sum(tally.rejected for tally in tallies.values())
    if not count:
        return tallies, []

    scanner.refuse_mixed_orders(sieve.aside)
    found: defaultdict[int, dict[int, tuple[str, str | None, str | None]]] = defaultdict(dict)
    listing = render("intake/rejects", aside=sieve.aside, limit=limit + EXTRA_REJECTS)
    for id, position, cause, name, value in db.rows(listing):
        found[id][position - starts[id]] = (cause, name, value)
    judged: list[tuple[Reject, Verdict]] = []
    for id, table in tables.items():
        lines = table.lines_of(found[id])
        of_file = [(reject, Verdict(reject.reason, _ragged_advice(table))) for reject in table.ragged]
        for ordinal, (cause, name, value) in found[id].items():
            verdict = _verdict(scanner, table, cause, name, value or "")
            line = ordinal + 1 if table.shape.kind == "parquet" else lines.get(ordinal)
            of_file.append((Reject(table.file.label, line, name, value, verdict.reason), verdict))
        judged += sorted(of_file, key=lambda each: each[0].line or 0)
    rejects = [reject for reject, _ in judged]
    for reject, verdict in judged:
        if verdict.is_fatal:
            raise RejectsError(f"{_sentence(reject)}\n{verdict.advice}", rejects)
    if count > limit:
        message = [_sentence(reject) for reject in rejects[:SHOWN]]
        if count > SHOWN or limit:
            message.append(f"In all, {counted(count, 'row')} rejected; max_rejects is {limit:,}.")
        advice = judged[0][1].advice
        message.append(advice if advice.endswith(".") else f"{advice}, or set max_rejects to load the rest.")
        raise RejectsError("\n".join(message), rejects)
    return tallies, rejects


def _sentence(reject: Reject) -> str:
    place = reject.file + (f", line {reject.line}" if reject.line else "")
    place += f", column {reject.column_name}" if reject.column_name else ""
    if reject.value is None:
        return f"{place}: the row {reject.reason}."
    value = " ".join(reject.value.splitlines())
    return f'{place}: "{value if len(value) <= 80 else value[:79] + "…"}" {reject.reason}.'


def _ragged_advice(table: Table) -> str:
    if table.ragged_count > len(table.sample) and table.ragged[0].line in (2, 3):
        return (
            "Check delimiter, header and skip_lines, and that fields which hold the delimiter are quoted. "
            "If each line lists a basket's items, set layout to baskets."
        )
    return "Correct the row (a field that holds the delimiter needs quotes)"


def _verdict(scanner: Scanner, table: Table, cause: str, name: str | None, value: str) -> Verdict:
    if cause == "odd total":
        return Verdict(
            "looks like a row of totals, but is not marked or does not add up",
            "Remove it, set find_totals to false if it is data",
        )
    if cause == "no key":
        return Verdict("has no value here, and this column identifies it", "Correct the row, give the column a `fill`")
    if cause == "conflict":
        return Verdict(
            "identifies several rows of this file, and they differ",
            "Correct them, declare a key or grain that tells them apart",
        )
    assert name is not None
    column, where = scanner.columns[name], declared_at(scanner.format.origin, "columns", name)
    if cause == "underived":
        return Verdict(
            f"is what its sql gives, and does not fit {column.type}", f"Change its type or set `round: true`{where}"
        )
    known = scanner.spelling(table)
    if column.is_number and spelling.is_number(value):
        return _number_verdict(column, known, value, where)
    if column.is_dated or column.type == "time":
        return _date_verdict(column, column.date_format or scanner.format.date_format, known, value, where)
    noun = NOUNS.get(column.type, "a number")
    return Verdict(f"is not {noun}", f"Correct it, list it under nulls if it means no value, change the type{where}")


def _number_verdict(column: Column, known: spelling.Spelling, value: str, where: str) -> Verdict:
    if any(re.fullmatch(spelling.TWO_WAY[mark], value) for mark in known.doubted_marks(column)):
        return Verdict(
            "is ambiguous: its mark may stand for decimals or for thousands",
            'Set decimal to "." or "," to say which is the decimal mark.',
            is_fatal=True,
        )
    if not re.fullmatch(spelling.NUMBER[known.mark or "."], value):
        return Verdict(
            f'is not a number with the decimal mark "{known.mark or "."}"',
            "Correct it, set decimal, give files that differ a source of their own",
        )
    if column.type == "integer" and len(re.sub("[^0-9]", "", value.partition(".")[0])) < 19:
        return Verdict("is not an integer", f"Declare it decimal{where}")
    return Verdict(f"has more digits than {column.type} holds", f"Widen its type or set `round: true`{where}")


def _date_verdict(column: Column, declared: str | None, known: spelling.Spelling, value: str, where: str) -> Verdict:
    if column.is_dated and not declared and not known.order and spelling.lacks_order(value):
        year = "%Y" if re.search("[-/][0-9]{4}", value) else "%y"
        mark = "/" if "/" in value else "-"
        day_first, month_first = (mark.join([*order, year]) for order in (["%d", "%m"], ["%m", "%d"]))
        return Verdict(
            "is ambiguous: no date of this source shows whether day or month comes first",
            f'Set date_format to "{day_first}" or "{month_first}".',
            is_fatal=True,
        )
    if column.type == "date" and re.search(f"[ T]{spelling.CLOCK}", value) and spelling.is_moment(value):
        return Verdict(
            "has a time of day, which a date would lose", f"Declare it timestamp or set `round: true`{where}"
        )
    if re.search(r":[0-9]{2}[.,][0-9]{6}0*[1-9]", value):
        return Verdict("is finer than a microsecond", f"Set `round: true`{where}")
    if column.is_dated and re.fullmatch(r"[2-6][0-9]{4}([.,][0-9]+)?", value):
        return Verdict(
            "looks like a spreadsheet's serial number for a date", "Format the cells as dates and export again"
        )
    noun = NOUNS.get(column.type, f"a {column.type}")
    reason = f"is not {noun} of the form {declared}" if declared else f"is not {noun}"
    return Verdict(reason, f"Correct it, set date_format{where}")
