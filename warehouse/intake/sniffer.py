"""Sniffs the structure of delimited text from its first lines: the delimiter, title lines and header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, NamedTuple

from warehouse.engine.names import free_name, simplified
from warehouse.intake.formats import is_number_or_date
from warehouse.project.sources import RESERVED, FileFormat

DELIMITERS = "\t;|,"  # the earlier wins a tie, since commas also occur in numbers and prose
QUOTING = {"double": ('"', '"'), "single": ("'", "'"), "backslash": ('"', "\\"), "none": ("", "")}
SAMPLE_ROWS = 200
MAX_ROW_BYTES = 1 << 21  # DuckDB's limit too
MAX_FIELDS = 16_384  # a spreadsheet's limit too
BLANK = " \t\x1a-"  # a row of only these characters is skipped; dashes underline headers
PADDING = ' "\ufeff'
LINE_BREAK_IN_CELL = "\u2028"  # stands for one in a sheet that is written out as CSV, so that a row is a line


@dataclass(frozen=True)
class FileStructure:
    """How a file is laid out: its kind, CSV dialect and field names. Files of one structure share a scan."""

    kind: Literal["csv", "parquet", "jsonl", "baskets", "sequences"]
    names: tuple[str, ...] = ()  # of its fields: the header's, or column1, column2, …
    has_header: bool = True
    lines_above: int = 0
    delimiter: str = ","
    quote: str = '"'
    escape: str = '"'
    gzipped: bool = False
    types: tuple[str, ...] = ()  # of a Parquet file's fields
    is_sheet: bool = False


class Record(NamedTuple):
    line: int  # the physical line on which it starts
    fields: list[str]


class MalformedTextError(Exception):
    """The text cannot be parsed as a table. The caller adds the file's name to the message."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")


def records(lines: Iterable[str], structure: FileStructure, *, strict: bool = False) -> Iterator[Record]:
    """The records from the header on, blank ones left out."""
    csv.field_size_limit(max(MAX_ROW_BYTES, csv.field_size_limit()))
    lines = islice(lines, structure.lines_above, None)
    reader = csv.reader(
        (line.strip().replace("\t", " ") for line in lines) if structure.delimiter == " " else lines,
        delimiter=structure.delimiter,
        quotechar=structure.quote or None,
        quoting=csv.QUOTE_MINIMAL if structure.quote else csv.QUOTE_NONE,
        escapechar=structure.escape if structure.escape != structure.quote else None,
        skipinitialspace=True,
        strict=strict,
    )
    line = first = structure.lines_above + 1
    try:
        for fields in reader:
            if "".join(fields).strip(BLANK):
                yield Record(line, fields)
            line = first + reader.line_num
    except csv.Error:
        raise MalformedTextError(
            line,
            "a quote is not closed, or text follows the closing quote, or a field is longer than "
            f"{MAX_ROW_BYTES >> 20} MB. So the rows from here on cannot be told apart.\n"
            "Correct the line. If quotes are ordinary text in this file, set quote to none; "
            'if they are written \\", set it to backslash.',
        ) from None


def sample(head: str, structure: FileStructure) -> list[Record]:
    return list(islice(records(io.StringIO(head, newline=""), structure), SAMPLE_ROWS))


def sniff_csv(head: str, file_format: FileFormat, expected_names: Sequence[str]) -> FileStructure:
    """The structure of delimited text. A row with the `expected_names` is the best evidence of the header."""
    quote, escape = QUOTING[file_format.quote]
    structure = FileStructure("csv", lines_above=file_format.skip_lines or 0, quote=quote, escape=escape)
    delimiters = file_format.delimiter or DELIMITERS
    if sep_line := re.match(r'"?sep=(.)"?[,;\t]*[\r\n]', head):  # as Excel understands it
        delimiters = file_format.delimiter or sep_line[1]
        structure = replace(structure, lines_above=structure.lines_above or 1)
    options = [replace(structure, delimiter=each) for each in delimiters if each in head or each == delimiters[-1]]
    samples = {option: sample(head, option) for option in options}
    structure = max(options, key=lambda option: _width_consistency(samples[option]))
    if not _width_consistency(samples[structure]) and len(delimiters) > 1:
        spaced = replace(structure, delimiter=" ")
        samples[spaced] = sample(head, spaced)
        is_numeric = all(is_number_or_date(field) for row in samples[spaced][1:] for field in row.fields)
        fits = is_numeric and len(samples[spaced]) > 1 and _width_consistency(samples[spaced]) == 1
        structure = spaced if fits and ":" not in head else options[-1]
        options = [structure]
    rows = samples[structure]
    if not rows:
        return structure
    if len(rows[0].fields) > MAX_FIELDS:
        raise MalformedTextError(
            rows[0].line,
            f"it has {len(rows[0].fields):,} fields, and the limit is {MAX_FIELDS:,}. Check the file's line ends. "
            "If each line lists a basket's items, set layout to baskets.",
        )

    start, has_header = 0, file_format.header is not False
    depth = SAMPLE_ROWS if file_format.skip_lines is None else 1
    named = (
        _find_expected_header({each: samples[each][:depth] for each in (structure, *options)}, expected_names)
        if has_header
        else None
    )
    if named:
        structure, start = named
        rows = samples[structure]
        if start and _is_data_above(rows[start - 1], rows[start]):
            raise MalformedTextError(
                rows[start].line,
                "this is the header, but rows of data stand above it. "
                f"Move it to the top, or set skip_lines to {rows[start].line - 1} to leave them out.",
            )
    elif has_header:
        start = _header_index(rows) if file_format.skip_lines is None else 0
        has_header = file_format.header or _is_header(rows[start:])
    return _with_names(replace(structure, has_header=has_header, lines_above=rows[start].line - 1), rows[start:])


def first_lines(head: str, count: int) -> str:
    return "".join(islice(io.StringIO(head, newline=""), count))


def mixes_line_ends(text: str) -> bool:
    return len(set(re.findall("\r\n|\r|\n", text))) > 1


def misleads_duckdb(preamble: str, structure: FileStructure) -> bool:
    """Whether DuckDB could silently lose rows, given the text above the first row of data.

    DuckDB takes the first line ending that it sees, even a quoted one, for the file's, and skips lines by it.
    """
    titles = first_lines(preamble, structure.lines_above)
    header = first_lines(preamble[len(titles) :], 1)
    return (
        structure.delimiter == " "
        or structure.escape != structure.quote
        or '"' in titles
        or mixes_line_ends(preamble)
        or header.count(structure.quote or "\0") % 2 == 1  # it runs on into the next line
    )


def is_padded(head: str, structure: FileStructure) -> bool:
    """Whether quoted fields are aligned with spaces, which makes DuckDB read the quotes as text."""
    padding = f"  {structure.quote}"
    return bool(
        structure.quote and padding in head and re.search(f"[\r\n{re.escape(structure.delimiter)}] *{padding}", head)
    )


def unique_names(names: Sequence[str]) -> list[str]:
    """Names that a table can have: none empty, and none twice."""
    unique: list[str] = []
    for position, written in enumerate(names, 1):
        unique.append(free_name(written or f"column{position}", [*RESERVED, *unique]))
    return unique


def _width_consistency(rows: Sequence[Record]) -> float:
    """The share of rows that have the usual number of fields, if that is more than one."""
    widths = Counter(len(row.fields) for row in rows if len(row.fields) > 1)
    usual = max(widths.values(), default=0)
    return usual / len(rows) if usual and (usual * 2 >= len(rows) or widths.total() > 2) else 0


def _find_expected_header(
    samples: dict[FileStructure, list[Record]], expected_names: Sequence[str]
) -> tuple[FileStructure, int] | None:
    """The structure and index of the first row that has the most of the expected names."""
    names = set(map(simplified, expected_names))
    best, most = None, 0
    for structure, rows in samples.items() if names else ():
        for index, row in enumerate(rows):
            found = len(names.intersection(map(simplified, row.fields)))
            if found == len(names):
                return structure, index
            if found > most:
                best, most = (structure, index), found
    return best


def _count_filled(row: Record) -> int:
    return sum(bool(field.strip()) for field in row.fields)


def _is_all_text(row: Record) -> bool:
    return not any(is_number_or_date(field) and not re.fullmatch(r"(19|20)\d\d", field) for field in row.fields)


def _is_data_above(row: Record, header: Record) -> bool:
    """Whether a data row comes right before the header, as when a file was sorted with its header."""
    return row.line + 1 == header.line and _count_filled(row) >= max(_count_filled(header), 2) and not _is_all_text(row)


def _header_index(rows: Sequence[Record]) -> int:
    """The index of the header row, below any title rows, which have fewer fields. 0 if there is no such header."""
    width = max(map(_count_filled, rows))
    for index, row in enumerate(rows[:-1]):
        above = rows[:index]
        if _count_filled(row) * 2 <= width or not _is_all_text(row) or row.fields[0].startswith("# "):
            continue
        following = rows[index + 1]
        is_group_heading = (
            _count_filled(following) > _count_filled(row) and _is_all_text(following) and len(rows) > index + 2
        )
        if is_group_heading and not any(map(_is_all_text, rows[index + 2 : index + 7])):
            continue
        if all(_count_filled(each) < _count_filled(row) or each.fields[0].startswith("#") for each in above):
            return index
        break
    return 0


def _is_header(rows: Sequence[Record]) -> bool:
    """The first row is a header if it is all text, or has text where the other rows have numbers or dates."""
    first, body = rows[0], rows[1:]
    for position, name in enumerate(first.fields):
        values = [value for row in body for value in row.fields[position : position + 1] if value]
        if len(name) > 1 and not is_number_or_date(name) and values and all(map(is_number_or_date, values)):
            return True
    return _is_all_text(first) and not all(map(is_number_or_date, first.fields))


def _with_names(structure: FileStructure, rows: Sequence[Record]) -> FileStructure:
    """Names the fields, less any empty columns at the end."""
    width = len(rows[0].fields)
    while not any(field.strip() for row in rows for field in row.fields[width - 1 : width]):
        width -= 1
    if structure.has_header:
        return replace(
            structure,
            names=tuple(
                field.replace(LINE_BREAK_IN_CELL, " ").strip().strip(PADDING) for field in rows[0].fields[:width]
            ),
        )
    return replace(structure, names=tuple(unique_names([""] * len(rows[0].fields))))
