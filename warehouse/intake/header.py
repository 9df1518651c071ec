"""Finds the header of delimited text, below any titles, and names the columns."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from warehouse.engine.names import simplified
from warehouse.intake import cells
from warehouse.intake.body import Body, several_tables, shares_most_names
from warehouse.intake.cells import DATE, EMPTY, NUMBER, TEXT
from warehouse.intake.sniffer import (
    LINE_BREAK_IN_CELL,
    MAX_FIELDS,
    PADDING,
    FileStructure,
    MalformedTextError,
    Record,
    unique_names,
)
from warehouse.project.sources import FileFormat

# Words in a column's name that tell what it holds.
NAME_HINTS = {
    NUMBER: r"(?i)quantit|qty|price|amount|total|cost|balance|menge|preis|betrag|prix|montant|cantidad|precio|importe",
    DATE: r"(?i)(?:\b|_)(?:date|datum|fecha|time)(?:\b|_)",
}


def find_header(
    dialects: Mapping[FileStructure, list[Record]], file_format: FileFormat, expected_names: Sequence[str]
) -> tuple[FileStructure, list[Record]]:
    """The structure of a table, and its first records from the header on.

    A row with the `expected_names` is the best evidence of the header, and of the dialect.
    """
    structure, rows = next(iter(dialects.items()))
    if not rows:
        return structure, rows
    if len(rows[0].fields) > MAX_FIELDS:
        raise MalformedTextError(
            rows[0].line,
            f"it has {len(rows[0].fields):,} fields, and the limit is {MAX_FIELDS:,}. Check the file's line ends. "
            "If each line lists a basket's items, set layout to baskets.",
        )
    start, has_header = 0, file_format.header is not False
    depth = None if file_format.skip_lines is None else 1
    candidates = {dialect: each[:depth] for dialect, each in dialects.items()}
    if has_header and (named := _find_expected_header(candidates, expected_names)):
        structure, start = named
        rows = dialects[structure]
        _require_no_data_above(rows[:start], rows[start])
    elif has_header:
        start = 0 if depth else _header_index(rows)
        has_header = bool(file_format.header or file_format.header_rows) or _is_header(rows[start:])
    if not has_header:
        names = tuple(unique_names([""] * len(rows[start].fields)))
        return replace(structure, names=names, header_rows=0, lines_above=rows[start].line - 1), rows[start:]

    if start and file_format.header_rows != 1 and _has_upper_row(rows[start - 1], rows[start]):
        start, header_rows = start - 1, 2
        plain = _names(rows[start + 1])
    else:
        header_rows = file_format.header_rows or 1 + _has_lower_row(rows[start:])
        plain = _names(rows[start])
    rows = rows[start:]
    names = tuple(plain)
    if header_rows == 2 and len(rows) > 1:
        joined = _joined_names(_names(rows[0]), _names(rows[1]))
        if count_found(joined, expected_names) >= count_found(unique_names(plain), expected_names):
            names = tuple(joined)
    structure = replace(structure, names=names, header_rows=header_rows, lines_above=rows[0].line - 1)
    return _without_empty_columns(structure, rows, file_format), rows


def count_found(names: Iterable[str], expected_names: Iterable[str]) -> int:
    return len({*map(simplified, expected_names)}.intersection(map(simplified, names)))


def require_aligned_header(
    structure: FileStructure, header: Record, sample: Sequence[Sequence[str]], is_declared: bool
) -> None:
    """Raises if the rows have more fields than the header, and it may be for want of a name in the header.

    That looks just like rows that end with a delimiter. Declared types, or else the names, tell them apart.
    """
    usual = len(structure.names) + structure.extra_fields
    if usual <= len(header.fields) or not sample:
        return
    kinds = [*map(cells.usual_kind, zip(*sample, strict=True)), EMPTY]
    hinted = {
        at: kind for at, name in enumerate(structure.names) for kind in NAME_HINTS if re.search(NAME_HINTS[kind], name)
    }
    is_shifted = any(kinds[at] not in (kind, EMPTY) and kinds[at + 1] == kind for at, kind in hinted.items())
    is_confirmed = is_declared or kinds[-2] == EMPTY or any(kinds[at] == kind for at, kind in hinted.items())
    if is_shifted or not is_confirmed:
        raise MalformedTextError(
            header.line,
            f"the header has {len(header.fields)} fields, but the rows have {usual}, so columns may load under the "
            "wrong names.\nAdd the missing name. If the rows merely end with a delimiter, set header to true.",
        )


def _names(row: Record) -> list[str]:
    return [field.replace(LINE_BREAK_IN_CELL, " ").strip().strip(PADDING) for field in row.fields]


def _without_empty_columns(structure: FileStructure, rows: Sequence[Record], file_format: FileFormat) -> FileStructure:
    """Drops the columns at the end that have neither a name nor a value."""
    width = len(structure.names)
    body = [] if structure.names[-1] else list(Body(rows, structure, file_format))
    while (
        width > 1
        and not structure.names[width - 1]
        and not any("".join(row.fields[width - 1 : width]).strip() for row in body)
    ):
        width -= 1
    return replace(structure, names=structure.names[:width])


# Which row is the header.


def _find_expected_header(
    samples: Mapping[FileStructure, list[Record]], expected_names: Sequence[str]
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


def _require_no_data_above(above: Sequence[Record], header: Record) -> None:
    """Raises if rows of the same table would be lost: it was sorted with its header, or joined to an older export."""
    if twin := next((row for row in above[:-1] if _is_all_text(row) and shares_most_names(row, header.fields)), None):
        raise several_tables(twin.line, header.line)
    for row in above[-1:]:
        if (
            row.line + 1 == header.line
            and _count_filled(row) >= max(_count_filled(header), 2)
            and not _is_all_text(row)
        ):
            raise MalformedTextError(
                header.line,
                "this is the header, but rows of data stand above it. "
                f"Move it to the top, or set skip_lines to {header.line - 1} to leave them out.",
            )


def _count_filled(row: Record) -> int:
    return sum(bool(field.strip()) for field in row.fields)


def _is_year(field: str) -> bool:
    return bool(re.fullmatch(r"(19|20)\d\d", field.strip()))


def _is_all_text(row: Record) -> bool:
    return all(cells.kind(field) in (TEXT, EMPTY) or _is_year(field) for field in row.fields)


def _names_periods(row: Record, body: Sequence[Record]) -> bool:
    """Whether a row has dates above columns of numbers, and nothing else but text."""
    kinds = [cells.kind(field) for field in row.fields]
    below = [_usual_kind(body, position) for position, kind in enumerate(kinds) if kind == DATE]
    return NUMBER in below and NUMBER not in kinds and DATE not in below


def _usual_kind(rows: Sequence[Record], position: int) -> str:
    return cells.usual_kind(field for row in rows for field in row.fields[position : position + 1])


def _header_index(rows: Sequence[Record]) -> int:
    """The index of the header row, below any title rows, which have fewer fields. 0 if there is no such header."""
    width = max(map(_count_filled, rows))
    for index, row in enumerate(rows[:-1]):
        above = rows[:index]
        if _count_filled(row) * 2 <= width or row.fields[0].startswith("# "):
            continue
        if not _is_all_text(row) and not _names_periods(row, rows[index + 1 : index + 7]):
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
        kinds = {cells.kind(value) for row in body for value in row.fields[position : position + 1] if value}
        if len(name) > 1 and cells.kind(name) == TEXT and kinds and kinds <= {NUMBER, DATE}:
            return True
    return (_is_all_text(first) and not all(map(_is_year, first.fields))) or _names_periods(first, body)


# Headers of two rows.


def _unclear_names(names: Sequence[str]) -> set[int]:
    """The positions of the names that are empty or come twice, and of those whose merged cell spans the empty."""
    counts = Counter(names)
    return {at for at, name in enumerate(names) if not name or counts[name] > 1 or names[at + 1 : at + 2] == [""]}


def _has_upper_row(upper: Record, lower: Record) -> bool:
    """Whether the row above tells apart the names that come twice, as years do above quarters."""
    names = _names(lower)
    repeated = sum(count for name, count in Counter(names).items() if name and count > 1)
    if not repeated or lower.follows_blank or _count_filled(upper) < 2:
        return False
    joined = [name for name in _joined_names(_names(upper), names) if name]
    return len(set(joined)) == len(joined)


def _has_lower_row(rows: Sequence[Record]) -> bool:
    """Whether the second row goes on with the header, with periods or units above the columns of numbers."""
    if len(rows) < 3 or rows[1].follows_blank or len(rows[1].fields) > len(rows[0].fields):
        return False
    upper, lower, body = _names(rows[0]), _names(rows[1]), rows[2:22]
    own = {at: cells.kind(name) for at, name in enumerate(lower) if name != upper[at] and cells.kind(name) != EMPTY}
    if not any(kind == TEXT or at in _unclear_names(upper) for at, kind in own.items()):
        return False
    usual = [_usual_kind(body, position) for position in range(len(upper))]
    typed = [at for at in own if usual[at] in (NUMBER, DATE)]
    is_name = (
        own[at] != usual[at]
        or (at in _unclear_names(upper) and _is_year(lower[at]) and not _is_year(body[0].fields[at]))
        for at in typed
        if at < len(body[0].fields)
    )
    if not typed or not all(is_name) or any(kind == NUMBER and not _is_year(lower[at]) for at, kind in own.items()):
        return False
    # A first row of data with a bad value or two has its first field, or the same value in each.
    if 0 not in own or not upper[0]:
        return len(typed) == len(own) or len(typed) > 1
    return len({lower[at] for at in typed}) > 2 or (len(typed) > 1 and any(usual[at] == DATE for at in typed))


def _joined_names(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """The upper name where that is clear, and both where it is not. An empty upper name continues the one before."""
    width = max(len(upper), len(lower))
    upper, lower = ([*row, *[""] * (width - len(row))] for row in (upper, lower))
    spanning = list(upper)
    for at in range(1, width):
        spanning[at] = upper[at] or spanning[at - 1]
    has_both = {at for at in _unclear_names(upper) if lower[at] and (at + 1 == width or upper[at + 1] or lower[at + 1])}
    has_both |= {at for at in range(width) if lower[at] and not upper[at]}
    return [
        " ".join(dict.fromkeys(filter(None, (spanning[at], lower[at])))) if at in has_both else upper[at]
        for at in range(width)
    ]
