"""Rewrites a file that DuckDB cannot scan as it is. The copy has uniform line endings, and only one table's rows."""

import csv
from dataclasses import replace
from itertools import islice
from pathlib import Path

from warehouse.errors import DataError, counted, listed
from warehouse.intake import sniffer
from warehouse.intake.batch import Reject
from warehouse.intake.body import judged, padded
from warehouse.intake.shape import Shape
from warehouse.intake.sniffer import MAX_ROW_BYTES, SAMPLE_ROWS, FileStructure, MalformedTextError
from warehouse.intake.tables import Table
from warehouse.intake.text import open_text

TOO_LONG = f"a row is longer than {MAX_ROW_BYTES >> 20} MB. Shorten it, or save the file as Parquet."


def copy_lines(table: Table, target: Path) -> None:
    with open_text(table.path, table.file.label) as text, target.open("w", encoding="utf-8", newline="") as copy:
        copy.writelines(line.rstrip("\r\n") + "\n" for line in text)


def copy_rows(table: Table, target: Path) -> list[str]:
    """Copies the rows that have the right fields, records the others as rejects, and gives notes."""
    table.structure = _dialect(table)
    structure, label = table.structure, table.file.label
    width, padded_count = len(structure.names), 0
    table.sample, table.rejects, table.reject_count, table.deferred = [], [], 0, {}
    try:
        with table.body(strict=True) as body, target.open("w", encoding="utf-8", newline="") as copy:
            write, position = csv.writer(copy).writerow, 0
            for line, fields, fit, split_number in judged(body, structure, table.format):
                if fit == "ragged":
                    table.reject(_ragged(table, line, fields, split_number))
                    continue
                if fit == "deferred":
                    table.deferred[position] = _ragged(table, line, fields)
                elif len(table.sample) < SAMPLE_ROWS:
                    table.sample.append(padded(fields, width))
                if write(fields if len(fields) == width else padded(fields, width)) > MAX_ROW_BYTES:
                    raise MalformedTextError(line, TOO_LONG)
                position, padded_count = position + 1, padded_count + (fit == "padded")
    except MalformedTextError as error:
        ragged = sorted([*table.rejects, *table.deferred.values()], key=lambda each: each.line or 0)
        earlier = "".join(f"{each.file}, line {each.line}: the row {each.reason}.\n" for each in ragged[:1])
        raise DataError(f"{earlier}{label}, {error}") from None
    table.shape = Shape.of(table.sample, width)
    notes = {
        f"{label}: line {structure.lines_above + 2} was taken for a second row of the header. "
        "If it is data, set header_rows to 1.": structure.header_rows == 2 and not table.format.header_rows,
        f"{label}: the missing fields of {counted(padded_count, 'short row')} are taken as empty.": padded_count,
        f"{label}: left out a footer of {counted(body.footers, 'line')}.": body.footers,
        f"{label} holds several tables. The one at line {structure.lines_above + 1} was read, and not the one "
        f"at line {listed(map(str, body.other_tables))} To read another, set skip_lines.": body.other_tables,
    }
    return [note for note, applies in notes.items() if applies]


def _ragged(table: Table, line: int, fields: list[str], split_number: str | None = None) -> Reject:
    structure = table.structure
    first = "the header" if structure.has_header else "the first row"
    reason = f"has {counted(len(fields), 'field')}, but {first} has {len(structure.names)}"
    if split_number:
        reason = f"has more fields than other rows, and {split_number} may be one number that lacks its quotes"
    return Reject(table.file.label, line, None, structure.delimiter.join(fields), reason)


def _dialect(table: Table) -> FileStructure:
    """The file's dialect as sniffed, unless its quotes make sense only in another."""
    structure = table.structure
    if structure.is_sheet or not _has_tabs_or_padding(table) or _quotes_parse(table, structure):
        return structure
    with open_text(table.path, table.file.label) as text:
        rows = list(islice(sniffer.records(text, replace(structure, quote="", escape="")), SAMPLE_ROWS))
    others = sniffer.other_dialects(structure, rows, may_be_unquoted="quote" not in table.format.model_fields_set)
    return next((other for other in others if _quotes_parse(table, other)), structure)


def _has_tabs_or_padding(table: Table) -> bool:
    """A quick test that spares most files a second reading."""
    signs = ("\t", f"{table.structure.quote} ")
    with open_text(table.path, table.file.label) as text:
        return any(sign in chunk for chunk in iter(lambda: text.read(1 << 22), "") for sign in signs)


def _quotes_parse(table: Table, structure: FileStructure) -> bool:
    """Whether no field is left in padded quotes, and no quote runs on over lines that are rows of their own.

    With no quoting, every line must have the table's fields, since nothing else shows that reading to be right.
    """
    width = len(structure.names) + structure.extra_fields
    try:
        with open_text(table.path, table.file.label) as text:
            for _, fields, _ in sniffer.records(text, structure, strict=True):
                line = structure.delimiter.join(fields)
                if not structure.quote:
                    is_sound = len(fields) in (width, len(structure.names))
                elif structure.delimiter == "\t":
                    rows = line.splitlines()
                    is_sound = len(rows) < 2 or any(row.count("\t") + 1 != width for row in rows)
                else:
                    is_sound = "\t" not in line or not any(_is_padded_quote(each, structure) for each in fields)
                if not is_sound:
                    return False
    except MalformedTextError:
        return False
    return True


def _is_padded_quote(field: str, structure: FileStructure) -> bool:
    return field.startswith("\t") and field.lstrip().startswith(structure.quote)
