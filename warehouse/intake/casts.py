"""Plans how each declared column is taken from a group of files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from warehouse.engine.names import simplified
from warehouse.engine.render import Sql
from warehouse.errors import DataError, suggest
from warehouse.intake import spelling
from warehouse.intake.shape import SAMPLE_ROWS, unique_names
from warehouse.intake.spelling import Spelling
from warehouse.intake.tables import Table
from warehouse.project.sources import Column, FileFormat

_is_label = re.compile(spelling.TOTAL_LABEL).fullmatch


@dataclass(frozen=True)
class Cast:
    """What sql/intake/typed.sql needs to know of one column."""

    name: str
    column: Column
    number: int  # tells its working columns from those of the others
    field: Sql | None  # None if the files lack it
    kind: str  # text, number, moment, time, boolean; or native, if the files have it typed already
    nulls: Sequence[str] = ()
    mark: str = "."
    doubted_marks: str = ""
    quick_format: str = ""
    day_format: str | None = None  # declared
    order: str | None = None

    @property
    def is_parsed(self) -> bool:
        return self.kind not in ("text", "native")

    def working(self, stage: str) -> Sql:
        return Sql(f"{stage}_{self.number}")


def positions(table: Table, columns: dict[str, Column], by_position: bool) -> dict[str, int | None]:
    """Where each column that is not derived stands in a table."""
    read = {name: column for name, column in columns.items() if column.sql is None}
    names, label = table.shape.names, table.file.label
    if not table.shape.has_header and not by_position:
        raise DataError(
            f"{label}: no row names the columns {', '.join(column.from_ or name for name, column in read.items())}.\n"
            "If the file has no header, set header to false: its fields are then taken in the declared order."
        )
    if not table.shape.has_header and not any(column.from_ for column in read.values()):
        required = sum(not column.optional for column in read.values())
        if not required <= len(names) <= len(read):
            raise DataError(
                f"{label} has {len(names)} fields a row and no header, but {len(read)} columns are declared.\n"
                "Declare them all in order, or give each its position, as in `from: 3`."
            )
        return {name: index if index < len(names) else None for index, name in enumerate(read)}
    exact = {name: index for index, name in enumerate(unique_names(names))}
    alike: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        alike.setdefault(simplified(name), []).append(index)
    found: dict[str, int | None] = {}
    for name, column in read.items():
        wanted = column.from_ or name
        if wanted.isdecimal() and not table.shape.has_header:
            wanted = f"column{wanted}"
        matches = alike.get(simplified(wanted), [])
        matches = [index for index in matches if names[index] == wanted] or matches
        if len(matches) > 1 and not (column.from_ and wanted in exact):
            spelled = " or ".join(f'"{each}"' for each, index in exact.items() if index in matches)
            raise DataError(f'{label} has {len(matches)} columns named like "{wanted}". Set `from` to {spelled}.')
        found[name] = matches[0] if matches else exact.get(wanted)
    return found


def missing_column(table: Table, name: str, column: Column, declared_at: str) -> DataError:
    wanted = column.from_ or name
    return DataError(
        f'{table.file.label} has no column "{wanted}". {suggest(wanted, unique_names(table.shape.names))}\n'
        f"Give its name in the file as `from`{declared_at}, or declare it `optional: true`."
    )


def sampled(group: Sequence[Table], position: int | None) -> list[str]:
    """Some first values of a field."""
    if position is None:
        return []
    values = (row[position] for table in group for row in table.sample)
    return list(islice((value for value in values if value and not _is_label(value)), SAMPLE_ROWS))


def plan(
    group: Sequence[Table],
    name: str,
    column: Column,
    number: int,
    position: int | None,
    file_format: FileFormat,
    known: Spelling,
) -> Cast:
    if position is None:
        return Cast(name, column, number, None, "native")
    field, nulls = Sql(f"f{position}"), file_format.nulls
    stored = group[0].shape.types[position] if group[0].shape.types else None
    if not (column.map or nulls or file_format.timezone) and stored in _holds(column):
        return Cast(name, column, number, field, "native")
    if column.type == "text":
        return Cast(name, column, number, field, "text", spelling.TEXT_NULLS if nulls is None else nulls)
    if column.is_number:
        mark, doubted = (
            (".", "") if stored not in (None, "VARCHAR") else (known.mark or ".", known.doubted_marks(column))
        )
        return Cast(name, column, number, field, "number", nulls or (), mark, doubted)
    if not column.is_dated:
        return Cast(
            name, column, number, field, column.type, nulls or (), quick_format=column.date_format or "%H:%M:%S"
        )
    declared = column.date_format or file_format.date_format
    example = next(iter(sampled(group, position)), "")
    return Cast(
        name,
        column,
        number,
        field,
        "moment",
        nulls or (),
        quick_format=declared or spelling.quick_format(example, known.order),
        day_format=declared and re.split("[ T,]*%-?[HIzZ]", declared)[0],
        order="declared" if declared else known.order,
    )


def _holds(column: Column) -> list[str]:
    """The Parquet types whose every value the column can hold as it is."""
    if column.type == "integer":
        return ["BIGINT", "INTEGER", "SMALLINT", "TINYINT"]
    return {"text": [], "double": [], "timestamptz": ["TIMESTAMP WITH TIME ZONE"]}.get(
        column.type, [column.type.upper()]
    )
