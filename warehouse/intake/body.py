"""Picks a table's rows out of a file's records, and judges each against the usual number of fields."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import NamedTuple

from warehouse.engine.names import simplified
from warehouse.intake import cells
from warehouse.intake.cells import DATE, EMPTY, NUMBER, TEXT
from warehouse.intake.shape import Shape
from warehouse.intake.sniffer import PADDING, SAMPLE_ROWS, FileStructure, MalformedTextError, Record
from warehouse.project.sources import FileFormat

MAX_DEFERRED = 10_000  # short rows that wait to be told from headings and totals; any more are plain rejects
_GROUPED_NUMBER = re.compile(r"[^\w.,]{0,3}[1-9][0-9]{0,2},[0-9]{3}([.][0-9]+)?[)]?")


class Body:
    """The rows of one table: without repetitions of its header, other tables, and a footer."""

    def __init__(self, records: Iterable[Record], structure: FileStructure, file_format: FileFormat) -> None:
        self._records = iter(records)
        self._header = list(islice(self._records, structure.header_rows))
        self._structure = structure
        self._format = file_format
        self._first_rows: list[list[str]] = []
        self.other_tables: list[int] = []  # the lines of their headers
        self.footers = 0

    def __iter__(self) -> Iterator[Record]:
        titles: list[Record] = []  # lone texts after a blank line, which may be another table's
        is_ours, header_rows_left = True, 0
        for record, following in pairwise(chain(self._records, [None])):
            assert record
            if header_rows_left:
                header_rows_left -= 1
            elif self._repeats_header(record):
                titles, is_ours, header_rows_left = [], True, len(self._header) - 1
            elif not is_ours:
                continue
            elif self._is_title(record, bool(titles)) or (not following and self._is_closing_remark(record)):
                titles.append(record)
            elif following and self._starts_another_table(record, following, has_title=bool(titles)):
                self.other_tables.append(record.line)
                titles, is_ours = [], False
            else:
                yield from titles
                yield record
                titles = []
                if len(self._first_rows) < SAMPLE_ROWS:
                    self._first_rows.append(record.fields)
        if titles and self._format.find_totals and self._is_footer(titles):
            self.footers = len(titles)
        else:
            yield from titles

    def _shape(self) -> Shape:
        width = len(self._structure.names)
        return Shape.of([padded(fields, width) for fields in self._first_rows[:20]], width)

    def _repeats_header(self, record: Record) -> bool:
        if len(self._structure.names) < 2 or not self._header:
            return False
        header = self._header[0].fields
        return header[0].strip(PADDING) in record.fields[0] and _trimmed(record.fields) == _trimmed(header)

    def _is_title(self, record: Record, follows_title: bool) -> bool:
        is_set_apart = follows_title or record.follows_blank or record.fields[0].startswith("# ")
        return is_set_apart and len(self._structure.names) > 1 and cells.is_lone_text(record.fields)

    def _is_closing_remark(self, record: Record) -> bool:
        """Whether a last row has only some words, such as "Records: 3", where a date or a number belongs."""
        text = "".join(record.fields).strip()
        is_prose = " " in text and not text[0].isdigit() and cells.kind(text) == TEXT  # and no date that is cut short
        return is_prose and self._is_title(record, True) and self._shape().conflicts_with(record.fields)

    def _is_footer(self, titles: Sequence[Record]) -> bool:
        shape = self._shape()
        is_prose = (" " in "".join(each.fields).strip() or shape.conflicts_with(each.fields) for each in titles)
        return bool(shape.columns(NUMBER, DATE)) and any(is_prose)

    def _starts_another_table(self, record: Record, following: Record, has_title: bool) -> bool:
        """Whether a record is another table's header. Raises if that table may as well be more of this one."""
        names, fields = self._structure.names, record.fields
        is_set_apart = has_title or record.follows_blank
        if not self._first_rows or not (is_set_apart or (fields[0] in names and fields[0])):
            return False
        kinds, below = ([cells.kind(field) for field in _trimmed(each.fields)] for each in (record, following))
        if kinds.count(TEXT) < 2 or {NUMBER, DATE} & set(kinds) or EMPTY in kinds[1:] or len(below) > len(kinds):
            return False
        shape = self._shape()
        has_other_width = len(fields) == len(following.fields) and not len(names) <= len(fields) <= len(
            self._first_rows[0]
        )
        if shares_most_names(record, names) and self._header:
            is_distinct = False
        elif is_set_apart and (has_other_width or {NUMBER, DATE} & set(below)):
            has_other_kinds = any(ours != theirs != EMPTY for ours, theirs in zip(shape.kinds, below, strict=False))
            is_distinct = has_title or has_other_width or has_other_kinds or len(kinds) != len(names)
        else:
            return False
        if not is_distinct and self._format.skip_lines is None:
            raise several_tables(self._structure.lines_above + 1, record.line)
        return True


def shares_most_names(record: Record, names: Sequence[str]) -> bool:
    ours, theirs = ({simplified(name) for name in each if name.strip()} for each in (names, record.fields))
    return len(ours & theirs) * 2 > max(len(ours), len(theirs), 2)


def several_tables(line: int, other_line: int) -> MalformedTextError:
    return MalformedTextError(
        other_line,
        f"this looks like the header of another table, like the one at line {line}.\n"
        "If the file holds several tables, save each as a file of its own, "
        f"or set skip_lines to {line - 1} or {other_line - 1} to load just one.",
    )


def padded(fields: list[str], width: int) -> list[str]:
    return fields[:width] + [""] * (width - len(fields))


def _trimmed(fields: Sequence[str]) -> list[str]:
    """Without padding, and without the empty fields at the end."""
    trimmed = [field.strip(PADDING) for field in fields]
    while trimmed and not trimmed[-1]:
        trimmed.pop()
    return trimmed


def with_usual_width(structure: FileStructure, sample: Sequence[Record]) -> FileStructure:
    """The structure, with the number of fields that most of its rows have."""
    width = len(structure.names)
    whole = [row.fields for row in sample if len(row.fields) >= width and not "".join(row.fields[width:]).strip()]
    counts = Counter(map(len, whole))
    usual = max(sorted(counts), key=counts.__getitem__, default=width)
    may_end_empty = any(not fields[width - 1].strip() for fields in whole) or len(whole) < len(sample)
    return replace(structure, extra_fields=usual - width, may_end_empty=may_end_empty)


class Row(NamedTuple):
    line: int
    fields: list[str]  # as written
    fit: str  # "whole"; "padded" if it omits empty fields; "ragged"; or "deferred" if it is ragged or else no data
    split_number: str | None = None  # which makes it ragged, whatever its number of fields


def judged(body: Iterable[Record], structure: FileStructure, file_format: FileFormat) -> Iterator[Row]:
    """Each row, and whether it has the table's fields."""
    records = iter(body)
    sample = list(islice(records, SAMPLE_ROWS))
    width = len(structure.names)
    usual = width + with_usual_width(structure, sample).extra_fields
    always_filled = min(
        (len(_trimmed(row.fields[:width])) for row in sample if len(row.fields) == usual), default=width
    )
    short = [row.fields for row in sample if len(row.fields) < width]
    shape: Shape | None = None
    narrowest = _narrowest_rows(sample) if structure.delimiter == "," and not structure.is_sheet else []
    deferred, previous = 0, "ragged"
    for line, fields, _ in chain(sample, records):
        is_wider = narrowest and len(narrowest[0]) < len(fields) <= usual
        if split_number := _split_number(fields, narrowest, width) if is_wider else None:
            fit = "ragged"
        elif len(fields) >= width:
            # An unquoted delimiter pushes an empty last field past the end, and a value into an optional column.
            end = width if len(fields) <= usual else always_filled
            fit = "ragged" if "".join(fields[end:]).strip() else "whole"
        else:
            if shape is None:
                shape = Shape.of([padded(row.fields, width) for row in sample if len(row.fields) > 1], width)
                omits_empty_fields = _omits_empty_fields(sample, short, shape) and not structure.padding
            is_continuation = previous in ("whole", "padded") and _continues(fields, shape)
            fit = "padded" if is_continuation or (omits_empty_fields and _fits(fields, shape)) else "ragged"
            if fit == "ragged" and file_format.find_totals and shape.columns(NUMBER) and deferred < MAX_DEFERRED:
                fit, deferred = "deferred", deferred + 1
        yield Row(line, fields, fit, split_number)
        previous = fit


def _narrowest_rows(sample: Sequence[Record]) -> list[list[str]]:
    """Some of the rows of data that have the fewest fields, if others have more."""
    if len({len(row.fields) for row in sample}) < 2:
        return []
    rows = [row.fields for row in sample if row.fields[0] and not cells.has_total_word(" ".join(row.fields))]
    rows = [fields for fields in rows if NUMBER in map(cells.kind, fields[1:])]
    fewest = min(map(len, rows), default=0)
    return [fields for fields in rows if len(fields) == fewest][:20]


def _split_number(fields: Sequence[str], narrower: Sequence[list[str]], width: int) -> str | None:
    """An unquoted number such as 1,250.00, in two fields where narrower rows have one number.

    If the header has room for both fields, the narrower rows must also have the decimals that the first lacks.
    """
    for at in range(len(narrower[0])):
        if found := _GROUPED_NUMBER.fullmatch(f"{fields[at]},{fields[at + 1]}"):
            is_one_number = all([*map(cells.kind, row[at : at + 2])].count(NUMBER) == 1 for row in narrower)
            has_decimals = found[1] and all("." in row[at] for row in narrower)
            if is_one_number and cells.kind(narrower[0][at]) == NUMBER and (has_decimals or len(fields) > width):
                return found[0]
    return None


def _continues(fields: Sequence[str], shape: Shape) -> bool:
    """Whether a short row is more text for the row above, as a payee is in a bank statement."""
    kinds = set(map(cells.kind, fields))
    is_only_text = kinds <= {TEXT, EMPTY} and not shape.conflicts_with(fields)
    return not fields[0].strip() and is_only_text and bool(shape.columns(NUMBER, DATE))


def _fits(fields: Sequence[str], shape: Shape) -> bool:
    return not shape.conflicts_with(fields) and bool({NUMBER, DATE} & set(map(cells.kind, fields)))


def _omits_empty_fields(sample: Sequence[Record], short: Sequence[list[str]], shape: Shape) -> bool:
    """Whether the file's writer leaves out the empty fields at the end of a row, and often has reason to."""
    rows = [fields for fields in short if not cells.is_lone_text(fields)]
    is_habit = len(rows) >= max(2, len(sample) / 10) and all(row.fields[-1].strip() for row in sample)
    return is_habit and all(_fits(fields, shape) for fields in rows)
