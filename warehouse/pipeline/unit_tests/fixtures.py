"""Turns a test's rows into tables, and compares a result with the rows that are expected."""

import math
import re
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path

from warehouse.engine.names import match_name
from warehouse.engine.render import Name, Sql, compose, names, quote, render
from warehouse.engine.session import Session
from warehouse.errors import suggest
from warehouse.pipeline.unit_tests.outcome import Row
from warehouse.project.declaration import Origin
from warehouse.project.unit_tests import Rows
from warehouse.serve.cube.terms import NUMBER

TYPE_NAME = re.compile(r"\b[A-Z]+(\(\d+,\d+\))?(?=[][,)]|$)")  # also inside that of a list or a struct


def typed_rows(db: Session, rows: Rows, types: Mapping[str, str] | None, origin: Origin, directory: Path) -> Name:
    """The columns that the rows name. Without `types`, each gets the type of its values."""
    values = _from_file(db, directory / rows, origin) if isinstance(rows, str) else rows
    spelled: dict[str, str] = {}
    for name in (name for row in values for name in row):
        if not (column := match_name(name, types) if types is not None else name):
            raise origin.error(f'there is no column "{name}". {suggest(name, types or ())}')
        spelled[name] = column
    columns = list(dict.fromkeys(spelled.values()))
    if not columns:
        return db.step("fixture", compose('select null as "row()" from range({})', len(values)))
    selects = []
    for number, row in enumerate(values):
        own = {spelled[name]: value for name, value in row.items()}
        cells = (_cell(db, own.get(name), types[name] if types else None, origin / number, name) for name in columns)
        selects.append(compose("({})", cells))
    return db.step("fixture", compose("from (values {}) as fixture ({})", selects, names(columns)))


def compared_types(types: Mapping[str, str]) -> dict[str, str]:
    """Wide ones, or an expected 2.5 would be rounded to an integer that matches, and a time cut to its date."""
    return {name: TYPE_NAME.sub(lambda found: _widened(found[0]), kind) for name, kind in types.items()}


def _widened(kind: str) -> str:
    is_exact_number = NUMBER.fullmatch(kind) and kind not in ("FLOAT", "DOUBLE")
    return "DECIMAL(38,12)" if is_exact_number else "TIMESTAMP" if kind == "DATE" else kind


def differences(db: Session, actual: Name, expected: Name) -> tuple[list[Row], list[Row]]:
    """The rows that are missing, and those that are not expected."""
    types = db.columns(expected)
    types = compared_types(db.columns(actual)) if "row()" in types and not db.count(expected) else types
    types.pop("row()", None)
    found: dict[bool, list[Row]] = {True: [], False: []}
    query = render(
        "pipeline/differences", actual=actual, expected=expected if db.count(expected) else None, types=types
    )
    for is_missing, *cells, _ in db.rows(query):
        texts = (cell and _tidy(cell, kind) for cell, kind in zip(cells, types.values(), strict=True))
        found[is_missing].append(dict(zip(types, texts, strict=True)))
    return found[True], found[False]


def _tidy(text: str, kind: str) -> str:
    """Without the zeros that widening has added."""
    text = re.sub(r"\.0+\b|(\.\d*?)0+\b", r"\1", text) if "DECIMAL" in kind else text
    return text.removesuffix(" 00:00:00") if kind == "TIMESTAMP" else text


def _from_file(db: Session, path: Path, origin: Origin) -> list[dict[str, object]]:
    from warehouse.intake.read import read_file
    from warehouse.project.sources import FileFormat

    if not path.is_file():
        raise origin.error(f"there is no file {path}. Give the rows as a list, or a path from the project's folder.")
    table = read_file(db, path, FileFormat.parse({"find_totals": False}), bool)[0]
    columns = [name for name in db.columns(table) if name != "_file"]
    return [
        dict(zip(columns, row, strict=True)) for row in db.rows(compose("select {} from {}", names(columns), table))
    ]


def _cell(db: Session, value: object, kind: str | None, origin: Origin, column: str) -> Sql:
    literal = _literal(value)
    if not kind:
        return literal
    if not isinstance(value, list | dict | None):
        literal = compose("{}", str(value).lower() if isinstance(value, bool) else str(value))
    cast = compose("try_cast({} as {})", literal, Sql(kind))
    if value is not None and kind != "VARCHAR":
        converted = db.value(compose("select cast({} as varchar)", cast))
        is_rounded = converted and kind.endswith(("INT", "INTEGER")) and _is_fraction(str(value))
        if converted is None or is_rounded:
            raise origin.error(f'column "{column}" is {kind}, which cannot hold "{value}".')
    return cast


def _is_fraction(text: str) -> bool:
    return bool(re.search(r"\.\d*[1-9]", text))


def _literal(value: object) -> Sql:
    if isinstance(value, list):
        return compose("[{}]", map(_literal, value))
    if isinstance(value, dict):
        return Sql(quote({key: _literal(each) for key, each in value.items()}))
    return Sql(quote(Decimal(str(value)) if isinstance(value, float) and math.isfinite(value) else value))
