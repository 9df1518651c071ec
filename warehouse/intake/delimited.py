"""Opens delimited text as a table, and tells from its two ends what must be done before it is scanned."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile, islice

from warehouse.intake import cells, sniffer
from warehouse.intake.batch import EmptyFileError, InputFile
from warehouse.intake.body import Body, judged, padded, several_tables, shares_most_names, with_usual_width
from warehouse.intake.header import count_found, find_header, require_aligned_header
from warehouse.intake.reports import ends_like_a_report
from warehouse.intake.shape import Shape
from warehouse.intake.sniffer import SAMPLE_ROWS, FileStructure, Record, unique_names
from warehouse.intake.subtotal_labels import with_subtotal_label
from warehouse.intake.tables import Table
from warehouse.intake.text import Head, open_text, read_tail, whole_lines
from warehouse.project.sources import FileFormat

MAX_CACHED_HEADERS = 50  # headers to remember; each file is compared with all of them
SMALL_GZIP = 1 << 18  # bytes


class DelimitedFiles:
    """The delimited files of one source. Most have the same header, which is then worked out only once."""

    def __init__(self, file_format: FileFormat, expected_names: Sequence[str], required: int) -> None:
        self.format = file_format
        self.expected_names = expected_names
        self.required = required
        self._seen: dict[str, Table] = {}  # keyed by a file's text up to the end of its header

    def open(self, file: InputFile, head: Head) -> tuple[Table, bool]:
        """The table, and whether DuckDB needs a clean copy of it."""
        for preamble, seen in self._seen.items():
            if head.text.startswith(preamble) and seen.file.is_sheet == file.is_sheet:
                first = _first_records(head.text[len(preamble) :], seen)
                if _is_like(seen.structure, head.text, first):
                    table = Table(file, head.path, seen.structure, self.format, seen.shape)
                    if seen.structure.gzipped != head.gzipped:
                        table.structure = replace(seen.structure, gzipped=head.gzipped)
                    return table, self._look_at_ends(table, head, len(preamble), first)
        return self._sniff(file, head)

    def _sniff(self, file: InputFile, head: Head) -> tuple[Table, bool]:
        file_format = self.format.model_copy(update={"delimiter": ",", "quote": "double"} if file.is_sheet else {})
        dialects = sniffer.sniff_dialects(head.text, file_format)
        structure, records = find_header(dialects, file_format, self.expected_names)
        if not structure.names:
            raise EmptyFileError(f"{file.label} is empty: it has no header and no rows. Export it again, or remove it.")
        further = self._find_further_down(file, head, structure)
        structure, records = further or (structure, records)

        body = Body(records, structure, file_format)
        rows = list(body)
        structure = replace(with_usual_width(structure, rows), gzipped=head.gzipped, is_sheet=file.is_sheet)
        width = len(structure.names)
        sample = [padded(row.fields, width) for row in judged(rows, structure, file_format) if row.fit == "whole"]
        if structure.has_header and not file_format.header:
            require_aligned_header(structure, records[0], sample, bool(self.expected_names))
        shape = Shape.of(sample, width)
        shape = with_subtotal_label(shape, sample) if self.format.find_totals else shape
        table = Table(file, head.path, structure, self.format, shape, sample)

        preamble = sniffer.first_lines(head.text, rows[0].line - 1) if rows else head.text
        ends_need_copy = self._look_at_ends(table, head, len(preamble), rows)
        if further or body.other_tables or body.footers or sniffer.misleads_duckdb(preamble, structure):
            return table, True
        # With an unnamed or trailing column, the structure depends on the rows too, and cannot be cached.
        header_is_complete = all(structure.names) and not preamble.rstrip("\r\n ").endswith(structure.delimiter)
        if structure.has_header and rows and header_is_complete and len(self._seen) < MAX_CACHED_HEADERS:
            self._seen[preamble] = table
        return table, ends_need_copy or sniffer.is_padded(head.text, structure)

    def _find_further_down(
        self, file: InputFile, head: Head, structure: FileStructure
    ) -> tuple[FileStructure, list[Record]] | None:
        """A table below the first, if that lacks required columns and one after a blank line or a title has more."""
        found = count_found([*structure.names, *unique_names(structure.names)], self.expected_names)
        if found >= self.required or self.format.skip_lines is not None or self.format.header is False:
            return None
        with open_text(head.path, file.label) as text:
            records = sniffer.records(text, structure)
            rest = dropwhile(lambda record: not self._has_required_names(record), records)
            rows = list(islice(rest, SAMPLE_ROWS))
        if not rows:
            return None
        if shares_most_names(rows[0], structure.names):
            raise several_tables(structure.lines_above + 1, rows[0].line)
        return find_header({structure: rows}, self.format, self.expected_names)

    def _has_required_names(self, record: Record) -> bool:
        is_all_text = all(cells.kind(field) != cells.NUMBER for field in record.fields)
        return is_all_text and count_found(record.fields, self.expected_names) >= self.required

    def _look_at_ends(self, table: Table, head: Head, body_start: int, first: Sequence[Record]) -> bool:
        """Marks a table that may hold totals, and tells whether it may end with a footer after a blank line."""
        shape = table.shape
        if not (self.format.find_totals and shape and first and len(shape.kinds) > 1):
            return False
        size = _end_size(table, sum(map(len, first[0].fields)) + len(first[0].fields))
        is_whole = head.is_complete and len(head.text) - body_start <= size
        if head.gzipped and shape.date_column is not None and head.path.stat().st_size > SMALL_GZIP:
            last = []  # not worth unpacking: the scan notices a row without its date
        else:
            tail = head.text[body_start:][-size:] if head.is_complete else read_tail(head.path, table.file.label, size)
            last = _records(tail if is_whole else _from_a_row_on(tail, table.structure), table.structure)
        ends = ([row.fields for row in last], [row.fields for row in reversed(last if is_whole else first)])
        table.may_hold_totals = any(ends_like_a_report(rows, shape, is_whole) for rows in ends)
        return bool(last) and cells.is_lone_text(last[-1].fields)


def _end_size(table: Table, row_size: int) -> int:
    """How many characters to read at each end of a file. Without dates, only a run of rows can show a total."""
    return max(row_size, 30) * (6 if table.shape and table.shape.date_column is not None else 30)


def _records(text: str, structure: FileStructure) -> list[Record]:
    dialect = replace(structure, lines_above=0) if structure.lines_above else structure
    return list(sniffer.records(io.StringIO(text, newline=""), dialect))


def _first_records(body: str, like: Table) -> list[Record]:
    size = _end_size(like, body.find("\n"))
    return _records(body if len(body) <= size else whole_lines(body[:size]), like.structure)


def _is_like(structure: FileStructure, head: str, first: Sequence[Record]) -> bool:
    """Whether a file's rows are written like those of another file with its header."""
    width = len(structure.names) + structure.extra_fields
    empty_end = structure.delimiter * (1 + structure.extra_fields)
    return (
        all(len(row.fields) == width for row in first)
        and (structure.may_end_empty or not (f"{empty_end}\n" in head or f"{empty_end}\r" in head))
        and not sniffer.is_padded(head, structure)
    )


def _from_a_row_on(tail: str, structure: FileStructure) -> str:
    """The end of a file from the first line end that is not inside quotes."""
    for line_end in re.finditer("[\r\n]", tail):
        if tail.count(structure.quote or "\0", line_end.end()) % 2 == 0:
            return tail[line_end.end() :]
    return ""
