"""Infers column types for undeclared files. Each type is checked to hold every row without loss."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from warehouse.engine.names import simplified
from warehouse.engine.render import Sql, render
from warehouse.errors import DataError
from warehouse.intake import casts, formats, parquet
from warehouse.intake.diagnose import diagnose_value
from warehouse.intake.opener import Opener
from warehouse.intake.scan import Scanner
from warehouse.intake.sniffer import unique_names
from warehouse.intake.tables import Digits, Table, fields_query, group_by_structure
from warehouse.project.sources import Column

MAX_DECIMALS = 4  # a column with more is a measurement, not money
MAX_DISTINCT_PER_ROW = 3  # each distinct value becomes a row
MAX_GROUPED_FIELDS = 32  # each has a hash table
STORED_TYPES = {
    r"U?(TINY|SMALL)INT|U?INTEGER|BIGINT": "integer",
    "FLOAT|DOUBLE": "double",
    "TIMESTAMP WITH TIME ZONE": "timestamptz",
    "TIMESTAMP(_[MN]?S)?": "timestamp",
    r"BOOLEAN|DATE|TIME|DECIMAL\(\d+,\d+\)": "",
}


class Profile(NamedTuple):
    """The statistics of a column from which its type is chosen. See sql/intake/profile.sql."""

    invalid_value: str | None  # a value that does not parse as the candidate type
    whole_digits: int | None = None
    decimals: int | None = None
    is_code: bool | None = None  # digits that are an identifier, such as 02116
    is_years: bool | None = None  # fiscal years, such as 2009-10
    is_float: bool | None = None
    has_fraction: bool | None = None
    has_time: bool | None = None
    has_zone: bool | None = None


def infer(
    opener: Opener, tables: Sequence[Table], is_needed: Callable[[str], bool] = bool
) -> tuple[dict[str, Column], dict[str, str]]:
    """The inferred columns by their names in the files, and the formats that were detected.

    Columns that are not needed are left out, but still count as evidence of the decimal mark and date order.
    """
    headers = headers_of(opener, tables)
    hints = {name: _declare("text", name, optional) for name, optional in headers.items()}
    scanner = Scanner(opener, tables, hints, {})
    examples = opener.with_repair(tables, lambda: _examples(scanner))
    types = _stored_types(scanner) | _wide_decimal_types(scanner)
    for name in _not_text(scanner):
        del headers[name]
    candidates = {
        name: _declare(candidate, name, headers[name])
        for name in headers
        if name not in types and (candidate := _candidate_type(examples[name], opener.format.date_format)) != "text"
    }
    scanner = Scanner(opener, tables, candidates, {})
    scanner.learn_from_samples()
    needed = [name for name in headers if is_needed(name)] or list(headers)
    needed_candidates = {name: candidates[name] for name in needed if name in candidates}
    profiles = opener.with_repair(
        tables, lambda: _profiles(Scanner(opener, tables, needed_candidates, scanner.learned))
    )
    if any(profile.invalid_value for profile in profiles.values()) and scanner.learn_from_all_rows():
        profiles = _profiles(Scanner(opener, tables, needed_candidates, scanner.learned))
    for name, profile in profiles.items():
        types[name] = _type(candidates[name].type, profile)
        if profile.invalid_value is not None and not profile.is_years:
            opener.notes.append(_stays_text(scanner, name, profile.invalid_value))
    return {name: _declare(types.get(name, "text"), name, headers[name]) for name in needed}, scanner.learned


def _declare(type: str, header: str, optional: bool) -> Column:
    return Column.parse({"type": type, "from": header, "optional": optional})


def headers_of(opener: Opener, tables: Sequence[Table]) -> dict[str, bool]:
    """The names of all the columns, and whether some file lacks each."""
    first = {group[0].structure: group[0] for group in group_by_structure(tables)}
    names = unique_names(tables[0].structure.names)
    present = []
    for structure, table in first.items():
        own = unique_names(structure.names)
        present.append(set(map(simplified, own)))
        seen = set(map(simplified, names))
        if not seen & present[-1]:
            raise DataError(f"{table.file.label} and {tables[0].file.label} have no column in common. Read them apart.")
        names += [name for name in own if simplified(name) not in seen]
        if not structure.has_header and opener.format.header is None:
            opener.notes.append(
                f"{table.file.label} seems to have no header, so its columns are column1, column2 and so on. "
                "If it has one, set header."
            )
        elif structure.kind == "csv" and structure.lines_above and opener.format.skip_lines is None:
            opener.notes.append(
                f"{table.file.label}: the table starts at line {structure.lines_above + 1}. If not, set skip_lines."
            )
    return {name: any(simplified(name) not in each for each in present) for name in names}


def _stored_types(scanner: Scanner) -> dict[str, str]:
    """The column types that are stored in the files, if all are Parquet and agree."""
    found: dict[str, set[str]] = {}
    for table, *_ in group_by_structure(scanner.tables):
        for name, position in scanner.positions(table).items():
            if position is not None:
                found.setdefault(name, set()).add(table.structure.types[position] if table.structure.types else "")
    agreed = {name: types.pop() for name, types in found.items() if len(types) == 1}
    return {
        name: ours or stored.lower()
        for name, stored in agreed.items()
        for pattern, ours in (STORED_TYPES | {"VARCHAR": "text"}).items()
        if re.fullmatch(pattern, stored)
    }


def _wide_decimal_types(scanner: Scanner) -> dict[str, str]:
    """For the columns that are decimals of over 38 digits in every file that has them."""
    found: dict[str, list[Digits | None]] = {}
    for table in scanner.tables if any(table.digits for table in scanner.tables) else ():
        for name, position in scanner.positions(table).items():
            found.setdefault(name, []).extend([] if position is None else [table.digits.get(position)])
    types = {name: parquet.decimal_type([*filter(None, each)]) for name, each in found.items() if each and all(each)}
    scanner.opener.notes += [
        f'Column "{name}" has over {parquet.MAX_DIGITS} digits, so it stays text.' for name in types if not types[name]
    ]
    return {name: kind or "text" for name, kind in types.items()}


def _not_text(scanner: Scanner) -> list[str]:
    """The columns of bytes, which no type holds."""
    problems = {
        name: parquet.not_text(table, position)
        for table in scanner.tables
        if table.not_text
        for name, position in scanner.positions(table).items()
        if position in table.not_text
    }
    scanner.opener.notes += [
        f"{each} The column is left out. If it is text, set encoding." for each in problems.values()
    ]
    return list(problems)


def _examples(scanner: Scanner) -> dict[str, list[str]]:
    """Some non-null values of each column. If the sample has none, the whole column is searched."""
    nulls = [*formats.TYPED_NULLS, *(word.lower() for word in scanner.format.nulls or ())]
    examples: dict[str, list[str]] = {name: [] for name in scanner.columns}
    for group in group_by_structure(scanner.tables):
        fields = {name: at for name, at in scanner.positions(group[0]).items() if at is not None}
        for name, position in fields.items():
            values = (value.strip() for value in casts.sample_values(group, position))
            examples[name] += [value for value in values if value.lower() not in nulls][:20]
        if unseen := {name: position for name, position in fields.items() if not examples[name]}:
            query = render("intake/examples", fields=fields_query(group), positions=unseen.values(), nulls=nulls)
            for name, values in zip(unseen, scanner.db.rows(query)[0], strict=True):
                examples[name] += values or []
    return examples


def _candidate_type(examples: Sequence[str], date_format: str | None) -> str:
    """The candidate type: the widest of the kind (number, timestamp, …) that most of the examples parse as."""
    if examples and all(re.fullmatch(r"\d\d?\.\d\d?\.\d\d", value) for value in examples) and not date_format:
        if any(len(value) < 8 for value in examples):  # 1.2.24 may as well be a version number
            return "text"
        is_date = any(all(formats.has_format(value, each) for value in examples) for each in ("%d.%m.%y", "%y.%m.%d"))
        return "timestamp" if is_date else "time"
    tests = {
        "timestamp": lambda value: date_format and formats.has_format(value, date_format),
        "double": formats.is_number,
        "timestamptz": formats.is_datetime,
        "time": lambda value: re.fullmatch(formats.TIME, value),
        "boolean": lambda value: value.lower() in ("true", "false"),
    }
    for candidate, test in tests.items():
        if sum(bool(test(value)) for value in examples) * 2 > len(examples):
            return candidate.removesuffix("tz")
    return "text"


def _profiles(scanner: Scanner) -> dict[str, Profile]:
    found: dict[str, list[dict[str, Any]]] = {}
    for group in group_by_structure(scanner.tables) if scanner.columns else ():
        repetitive = _fields_if_repetitive(group, scanner.positions(group[0]).values())
        (row,) = scanner.db.rows(scanner.typed(group, "profile", max_decimals=MAX_DECIMALS, repetitive=repetitive))
        for name, facts in zip(scanner.columns, row, strict=True):
            found.setdefault(name, []).append(facts)
    return {
        name: Profile(
            *(max((each[key] for each in parts if each.get(key) is not None), default=None) for key in Profile._fields)
        )
        for name, parts in found.items()
    }


def _fields_if_repetitive(group: Sequence[Table], positions: Iterable[int | None]) -> list[Sql]:
    """The fields, if by the sample it is quicker to find their distinct values than to test every value."""
    samples = {at: casts.sample_values(group, at) for at in sorted(at for at in positions if at is not None)}
    distinct, rows = sum(len(set(each)) for each in samples.values()), max(map(len, samples.values()), default=0)
    is_quicker = distinct < rows * min(len(samples) / 3, MAX_DISTINCT_PER_ROW) and len(samples) <= MAX_GROUPED_FIELDS
    return [Sql(f"f{at}") for at in samples] if is_quicker else []


def _type(candidate: str, profile: Profile) -> str:
    if profile.invalid_value is not None or profile.is_code or profile.is_years:
        return "text"
    if candidate == "timestamp":
        return "timestamptz" if profile.has_zone else "timestamp" if profile.has_time else "date"
    if candidate != "double":
        return candidate
    whole, decimals = profile.whole_digits or 0, profile.decimals or 0
    if profile.is_float or (decimals > MAX_DECIMALS and whole <= 9 and decimals <= 24):
        return "double"
    if decimals <= 1 and not profile.has_fraction:  # 17850.0 is how a data frame writes an integer
        return "integer" if whole <= 18 else "text"
    return f"decimal({18 if whole + decimals <= 18 else 38},{decimals})" if whole + decimals <= 38 else "text"


def _stays_text(scanner: Scanner, name: str, value: str) -> str:
    known = scanner.detector.known_formats(scanner.tables[0])
    reason, advice, needs_setting = diagnose_value(value, name, scanner.columns[name], scanner.format, known)
    advice = advice if needs_setting else "Correct it, or list it under nulls if it means no value."
    return f'Column {name} stays text: "{value[:80]}" {reason}. {advice}'
