"""Chooses for each column of undeclared files the type that loses nothing, proven on all rows."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from warehouse.engine.names import simplified
from warehouse.engine.render import render
from warehouse.errors import DataError
from warehouse.intake import casts, spelling
from warehouse.intake.opener import Opener
from warehouse.intake.scan import Scanner
from warehouse.intake.shape import unique_names
from warehouse.intake.tables import Table, by_shape, fields_query
from warehouse.project.sources import Column

MOST_DECIMALS = 4  # a column with more is a measurement, not money
STORED_TYPES = {
    r"U?(TINY|SMALL)INT|U?INTEGER|BIGINT": "integer",
    "FLOAT|DOUBLE": "double",
    "TIMESTAMP WITH TIME ZONE": "timestamptz",
    "TIMESTAMP(_[MN]?S)?": "timestamp",
    r"BOOLEAN|DATE|TIME|DECIMAL\(\d+,\d+\)": "",
}


class Profile(NamedTuple):
    """What all the values of a column have in common. See sql/intake/profile.sql."""

    misfit: str | None
    whole_digits: int | None = None
    decimals: int | None = None
    is_code: bool | None = None
    is_float: bool | None = None
    has_fraction: bool | None = None
    has_clock: bool | None = None
    has_zone: bool | None = None


def infer(
    opener: Opener, tables: Sequence[Table], is_needed: Callable[[str], bool] = bool
) -> tuple[dict[str, Column], dict[str, str]]:
    """The columns by their names in the files, and what was learned of their spelling.

    Columns that are not needed are left out, but their spelling counts as proof for the rest.
    """
    headers = headers_of(opener, tables)
    hints = {name: _declare("text", name, optional) for name, optional in headers.items()}
    scanner = Scanner(opener, tables, hints, {})
    examples = opener.mending(tables, lambda: _examples(scanner))
    types = _stored_types(scanner)
    trials = {
        name: _declare(family, name, headers[name])
        for name in headers
        if name not in types and (family := _family(examples[name], opener.format.date_format)) != "text"
    }
    scanner = Scanner(opener, tables, trials, {})
    scanner.learn_from_samples()
    needed = [name for name in headers if is_needed(name)] or list(headers)
    tried = {name: trials[name] for name in needed if name in trials}
    profiles = opener.mending(tables, lambda: _profiles(Scanner(opener, tables, tried, scanner.learned)))
    if any(profile.misfit for profile in profiles.values()) and scanner.learn_from_all_rows():
        profiles = _profiles(Scanner(opener, tables, tried, scanner.learned))
    for name, profile in profiles.items():
        types[name] = _type(trials[name].type, profile)
        if profile.misfit is not None:
            opener.notes.append(_stays_text(name, trials[name], profile.misfit))
    return {name: _declare(types.get(name, "text"), name, headers[name]) for name in needed}, scanner.learned


def _declare(type: str, header: str, optional: bool) -> Column:
    return Column.parse({"type": type, "from": header, "optional": optional})


def headers_of(opener: Opener, tables: Sequence[Table]) -> dict[str, bool]:
    """The names of all the columns, and whether some file lacks each."""
    first = {group[0].shape: group[0] for group in by_shape(tables)}
    names = unique_names(tables[0].shape.names)
    present = []
    for shape, table in first.items():
        own = unique_names(shape.names)
        present.append(set(map(simplified, own)))
        seen = set(map(simplified, names))
        if not seen & present[-1]:
            raise DataError(f"{table.file.label} and {tables[0].file.label} have no column in common. Read them apart.")
        names += [name for name in own if simplified(name) not in seen]
        if not shape.has_header and opener.format.header is None:
            opener.notes.append(
                f"{table.file.label} seems to have no header, so its columns are column1, column2 and so on. "
                "If it has one, set header."
            )
        elif shape.kind == "csv" and shape.lines_above and opener.format.skip_lines is None:
            opener.notes.append(
                f"{table.file.label}: the table starts at line {shape.lines_above + 1}. If not, set skip_lines."
            )
    return {name: any(simplified(name) not in each for each in present) for name in names}


def _stored_types(scanner: Scanner) -> dict[str, str]:
    """The types that all the files, being Parquet, agree on."""
    found: dict[str, set[str]] = {}
    for table, *_ in by_shape(scanner.tables):
        for name, position in scanner.positions(table).items():
            if position is not None:
                found.setdefault(name, set()).add(table.shape.types[position] if table.shape.types else "")
    agreed = {name: types.pop() for name, types in found.items() if len(types) == 1}
    return {
        name: ours or stored.lower()
        for name, stored in agreed.items()
        for pattern, ours in (STORED_TYPES | {"VARCHAR": "text"}).items()
        if re.fullmatch(pattern, stored)
    }


def _examples(scanner: Scanner) -> dict[str, list[str]]:
    """Some values of each column. A column that starts empty is searched to its end."""
    nulls = [*spelling.TYPED_NULLS, *(word.lower() for word in scanner.format.nulls or ())]
    examples: dict[str, list[str]] = {name: [] for name in scanner.columns}
    for group in by_shape(scanner.tables):
        fields = {name: at for name, at in scanner.positions(group[0]).items() if at is not None}
        for name, position in fields.items():
            values = (value.strip() for value in casts.sampled(group, position))
            examples[name] += [value for value in values if value.lower() not in nulls][:20]
        if unseen := {name: position for name, position in fields.items() if not examples[name]}:
            query = render("intake/examples", fields=fields_query(group), positions=unseen.values(), nulls=nulls)
            for name, values in zip(unseen, scanner.db.rows(query)[0], strict=True):
                examples[name] += values or []
    return examples


def _family(examples: Sequence[str], date_format: str | None) -> str:
    """The widest type of the kind that most of the examples are."""
    if examples and all(re.fullmatch(r"\d\d?\.\d\d?\.\d\d", value) for value in examples) and not date_format:
        if any(len(value) < 8 for value in examples):  # a version, as likely as a date
            return "text"
        return "timestamp" if all(spelling.has_format(value, "%d.%m.%y") for value in examples) else "time"
    tests = {
        "timestamp": lambda value: date_format and spelling.has_format(value, date_format),
        "double": spelling.is_number,
        "timestamptz": spelling.is_moment,
        "time": lambda value: re.fullmatch(spelling.CLOCK, value),
        "boolean": lambda value: value.lower() in ("true", "false"),
    }
    for family, test in tests.items():
        if sum(bool(test(value)) for value in examples) * 2 > len(examples):
            return family.removesuffix("tz")
    return "text"


def _profiles(scanner: Scanner) -> dict[str, Profile]:
    found: dict[str, list[dict[str, Any]]] = {}
    for group in by_shape(scanner.tables) if scanner.columns else ():
        (row,) = scanner.db.rows(scanner.typed(group, "profile", most_decimals=MOST_DECIMALS))
        for name, facts in zip(scanner.columns, row, strict=True):
            found.setdefault(name, []).append(facts)
    return {
        name: Profile(
            *(max((each[key] for each in parts if each.get(key) is not None), default=None) for key in Profile._fields)
        )
        for name, parts in found.items()
    }


def _type(family: str, profile: Profile) -> str:
    if profile.misfit is not None or profile.is_code:
        return "text"
    if family == "timestamp":
        return "timestamptz" if profile.has_zone else "timestamp" if profile.has_clock else "date"
    if family != "double":
        return family
    whole, decimals = profile.whole_digits or 0, profile.decimals or 0
    if profile.is_float or (decimals > MOST_DECIMALS and whole <= 9 and decimals <= 24):
        return "double"
    if decimals <= 1 and not profile.has_fraction:  # 17850.0 is how a data frame writes an integer
        return "integer" if whole <= 18 else "text"
    return f"decimal({18 if whole + decimals <= 18 else 38},{decimals})" if whole + decimals <= 38 else "text"


def _stays_text(name: str, trial: Column, value: str) -> str:
    if trial.is_number and spelling.is_number(value):
        why = "has a decimal mark that nothing else confirms. To read numbers, set decimal"
    elif trial.is_dated and spelling.lacks_order(value):
        why = "leaves the order of day and month in doubt. To read dates, set date_format"
    else:
        why = "is unlike its other values. If that means no value, list it under nulls"
    return f'Column {name} stays text: "{value[:80]}" {why}.'
