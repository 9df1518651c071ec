"""Works out from a file's first lines what separates its fields and where its header is."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, NamedTuple

from warehouse.engine.names import free_name, simplified
from warehouse.intake.spelling import is_figure
from warehouse.project.sources import RESERVED, FileFormat

DELIMITERS = "\t;|,"  # a tie goes to the earlier, since commas also stand in numbers and prose
QUOTING = {"double": ('"', '"'), "single": ("'", "'"), "backslash": ('"', "\\"), "none": ("", "")}
SAMPLE_ROWS = 200
LONGEST_ROW = 1 << 21  # DuckDB's limit too
MOST_FIELDS = 16_384  # a spreadsheet's limit too
BLANK = " \t\x1a-"  # a row of nothing else is no data; dashes underline headers
PADDING = ' "\ufeff'


@dataclass(frozen=True)
class Shape:
    """All that a scan needs to know of a file. Files of one shape are scanned together."""

    kind: Literal["csv", "parquet", "jsonl", "baskets", "sequences"]
    names: tuple[str, ...] = ()  # of its fields: the header's, or column1, column2, …
    has_header: bool = True
    lines_above: int = 0
    delimiter: str = ","
    quote: str = '"'
    escape: str = '"'
    gzipped: bool = False
    types: tuple[str, ...] = ()  # of a Parquet file's fields


class Record(NamedTuple):
    line: int  # the physical line on which it starts
    fields: list[str]


class ShapeError(Exception):
    """Text that is no table. Whoever knows the file adds its name."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")


def records(lines: Iterable[str], shape: Shape, *, strict: bool = False) -> Iterator[Record]:
    """The records from the header on, blank ones left out."""
    csv.field_size_limit(max(LONGEST_ROW, csv.field_size_limit()))
    lines = islice(lines, shape.lines_above, None)
    reader = csv.reader(
        (line.strip().replace("\t", " ") for line in lines) if shape.delimiter == " " else lines,
        delimiter=shape.delimiter,
        quotechar=shape.quote or None,
        quoting=csv.QUOTE_MINIMAL if shape.quote else csv.QUOTE_NONE,
        escapechar=shape.escape if shape.escape != shape.quote else None,
        skipinitialspace=True,
        strict=strict,
    )
    line = first = shape.lines_above + 1
    try:
        for fields in reader:
            if "".join(fields).strip(BLANK):
                yield Record(line, fields)
            line = first + reader.line_num
    except csv.Error:
        raise ShapeError(
            line,
            "a quote is not closed, or text follows the closing quote, or a field is longer than "
            f"{LONGEST_ROW >> 20} MB. So the rows from here on cannot be told apart.\n"
            "Correct the line. If quotes are ordinary text in this file, set quote to none; "
            'if they are written \\", set it to backslash.',
        ) from None


def sample(head: str, shape: Shape) -> list[Record]:
    return list(islice(records(io.StringIO(head, newline=""), shape), SAMPLE_ROWS))


def find_shape(head: str, file_format: FileFormat, wanted: Sequence[str]) -> Shape:
    """The shape of delimited text. A header that has `wanted` names is the surest sign."""
    quote, escape = QUOTING[file_format.quote]
    shape = Shape("csv", lines_above=file_format.skip_lines or 0, quote=quote, escape=escape)
    delimiters = file_format.delimiter or DELIMITERS
    if said := re.match(r'"?sep=(.)"?[,;\t]*[\r\n]', head):  # as Excel understands it
        delimiters = file_format.delimiter or said[1]
        shape = replace(shape, lines_above=shape.lines_above or 1)
    options = [replace(shape, delimiter=each) for each in delimiters if each in head or each == delimiters[-1]]
    samples = {option: sample(head, option) for option in options}
    shape = max(options, key=lambda option: _regularity(samples[option]))
    if not _regularity(samples[shape]) and len(delimiters) > 1:
        spaced = replace(shape, delimiter=" ")
        samples[spaced] = sample(head, spaced)
        figures = all(is_figure(field) for row in samples[spaced][1:] for field in row.fields)
        fits = figures and len(samples[spaced]) > 1 and _regularity(samples[spaced]) == 1
        shape = spaced if fits and ":" not in head else options[-1]
        options = [shape]
    rows = samples[shape]
    if not rows:
        return shape
    if len(rows[0].fields) > MOST_FIELDS:
        raise ShapeError(
            rows[0].line,
            f"it has {len(rows[0].fields):,} fields, and the limit is {MOST_FIELDS:,}. Check the file's line ends. "
            "If each line lists a basket's items, set layout to baskets.",
        )

    start, has_header = 0, file_format.header is not False
    depth = SAMPLE_ROWS if file_format.skip_lines is None else 1
    named = _named_row({each: samples[each][:depth] for each in (shape, *options)}, wanted) if has_header else None
    if named:
        shape, start = named
        rows = samples[shape]
        if start and _is_data_above(rows[start - 1], rows[start]):
            raise ShapeError(
                rows[start].line,
                "this is the header, but rows of data stand above it. "
                f"Move it to the top, or set skip_lines to {rows[start].line - 1} to leave them out.",
            )
    elif has_header:
        start = _below_titles(rows) if file_format.skip_lines is None else 0
        has_header = file_format.header or _is_header(rows[start:])
    return _with_names(replace(shape, has_header=has_header, lines_above=rows[start].line - 1), rows[start:])


def top_lines(head: str, count: int) -> str:
    return "".join(islice(io.StringIO(head, newline=""), count))


def mixes_line_ends(text: str) -> bool:
    return len(set(re.findall("\r\n|\r|\n", text))) > 1


def misleads_duckdb(top: str, shape: Shape) -> bool:
    """Whether DuckDB could lose rows with no error, given the text above the first row of data.

    It takes the first line end for the file's, quoted or not, and skips lines by that.
    """
    titles = top_lines(top, shape.lines_above)
    header = top_lines(top[len(titles) :], 1)
    return (
        shape.delimiter == " "
        or shape.escape != shape.quote
        or '"' in titles
        or mixes_line_ends(top)
        or header.count(shape.quote or "\0") % 2 == 1  # it runs on into the next line
    )


def is_padded(head: str, shape: Shape) -> bool:
    """Whether spaces line up quoted fields. DuckDB would take those quotes for text."""
    padding = f"  {shape.quote}"
    return bool(shape.quote and padding in head and re.search(f"[\r\n{re.escape(shape.delimiter)}] *{padding}", head))


def unique_names(names: Sequence[str]) -> list[str]:
    """Names that a table can have: none empty, and none twice."""
    unique: list[str] = []
    for position, written in enumerate(names, 1):
        unique.append(free_name(written or f"column{position}", [*RESERVED, *unique]))
    return unique


def _regularity(rows: Sequence[Record]) -> float:
    """The share of rows that have the usual number of fields, if that is more than one."""
    widths = Counter(len(row.fields) for row in rows if len(row.fields) > 1)
    usual = max(widths.values(), default=0)
    return usual / len(rows) if usual and (usual * 2 >= len(rows) or widths.total() > 2) else 0


def _named_row(samples: dict[Shape, list[Record]], wanted: Sequence[str]) -> tuple[Shape, int] | None:
    """The first row that has the most of the wanted names."""
    names = set(map(simplified, wanted))
    best, most = None, 0
    for shape, rows in samples.items() if names else ():
        for index, row in enumerate(rows):
            found = len(names.intersection(map(simplified, row.fields)))
            if found == len(names):
                return shape, index
            if found > most:
                best, most = (shape, index), found
    return best


def _filled(row: Record) -> int:
    return sum(bool(field.strip()) for field in row.fields)


def _is_words(row: Record) -> bool:
    return not any(is_figure(field) and not re.fullmatch(r"(19|20)\d\d", field) for field in row.fields)


def _is_data_above(row: Record, header: Record) -> bool:
    """As when a file was sorted, header and all."""
    return row.line + 1 == header.line and _filled(row) >= max(_filled(header), 2) and not _is_words(row)


def _below_titles(rows: Sequence[Record]) -> int:
    """Where the header is. Titles are narrower than it; without a header under them, they are data."""
    width = max(map(_filled, rows))
    for index, row in enumerate(rows[:-1]):
        above = rows[:index]
        if _filled(row) * 2 <= width or not _is_words(row) or row.fields[0].startswith("# "):
            continue
        following = rows[index + 1]
        groups_names = _filled(following) > _filled(row) and _is_words(following) and len(rows) > index + 2
        if groups_names and not any(map(_is_words, rows[index + 2 : index + 7])):
            continue
        if all(_filled(each) < _filled(row) or each.fields[0].startswith("#") for each in above):
            return index
        break
    return 0


def _is_header(rows: Sequence[Record]) -> bool:
    """A first row is a header if it is all words, or has a word where the others have figures."""
    first, body = rows[0], rows[1:]
    for position, name in enumerate(first.fields):
        values = [value for row in body for value in row.fields[position : position + 1] if value]
        if len(name) > 1 and not is_figure(name) and values and all(map(is_figure, values)):
            return True
    return _is_words(first) and not all(map(is_figure, first.fields))


def _with_names(shape: Shape, rows: Sequence[Record]) -> Shape:
    """Names the fields, less any empty columns at the end."""
    width = len(rows[0].fields)
    while not any(field.strip() for row in rows for field in row.fields[width - 1 : width]):
        width -= 1
    if shape.has_header:
        return replace(shape, names=tuple(field.strip().strip(PADDING) for field in rows[0].fields[:width]))
    return replace(shape, names=tuple(unique_names([""] * len(rows[0].fields))))
