"""Maps declared columns to the fields of a group of files, and plans each column's cast."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from warehouse.engine.names import simplified
from warehouse.engine.render import Sql
from warehouse.errors import DataError, suggest
from warehouse.intake import formats
from warehouse.intake.formats import KnownFormats
from warehouse.intake.sniffer import SAMPLE_ROWS, unique_names
from warehouse.intake.tables import Table
from warehouse.project.sources import Column, FileFormat

_is_total_label = re.compile(formats.TOTAL_LABEL).fullmatch


@dataclass(frozen=True)
class Cast:
    """How to cast one column: the input of sql/intake/typed.sql."""

    name: str
    column: Column
    number: int  # the suffix of its intermediate columns, as in text_3
    field: Sql | None  # None if the files lack it
    kind: str  # text, number, datetime, time, boolean; or native, if the files store the type already
    nulls: Sequence[str] = ()
    decimal_mark: str = "."
    ambiguous_marks: str = ""
    fast_format: str = ""
    day_format: str | None = None  # the date part of a declared date_format
    date_order: str | None = None

    @property
    def is_parsed(self) -> bool:
        return self.kind not in ("text", "native")

    def stage_column(self, stage: str) -> Sql:
        """The column that holds this one's value at a stage of typed.sql."""
        return Sql(f"{stage}_{self.number}")


def positions(table: Table, columns: dict[str, Column], by_position: bool) -> dict[str, int | None]:
    """The position in the file of each column that is not derived; None for one that the file lacks."""
    read = {name: column for name, column in columns.items() if column.sql is None}
    names, label = table.structure.names, table.file.label
    if not table.structure.has_header and not by_position:
        raise DataError(
            f"{label}: no row names the columns {', '.join(column.from_ or name for name, column in read.items())}.\n"
            "If the file has no header, set header to false: its fields are then taken in the declared order."
        )
    if not table.structure.has_header and not any(column.from_ for column in read.values()):
        required = sum(not column.optional for column in read.values())
        if not required <= len(names) <= len(read):
            raise DataError(
                f"{label} has {len(names)} fields a row and no header, but {len(read)} columns are declared.\n"
                "Declare them all in order, or give each its position, as in `from: 3`."
            )
        return {name: index if index < len(names) else None for index, name in enumerate(read)}
    exact = {name: index for index, name in enumerate(unique_names(names))}
    by_simple_name: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        by_simple_name.setdefault(simplified(name), []).append(index)
    found: dict[str, int | None] = {}
    for name, column in read.items():
        wanted = column.from_ or name
        if wanted.isdecimal() and not table.structure.has_header:
            wanted = f"column{wanted}"
        matches = by_simple_name.get(simplified(wanted), [])
        matches = [index for index in matches if names[index] == wanted] or matches
        if len(matches) > 1 and not (column.from_ and wanted in exact):
            choices = " or ".join(f'"{each}"' for each, index in exact.items() if index in matches)
            raise DataError(f'{label} has {len(matches)} columns named like "{wanted}". Set `from` to {choices}.')
        found[name] = matches[0] if matches else exact.get(wanted)
    return found


def missing_column(table: Table, name: str, column: Column, declared_at: str) -> DataError:
    wanted = column.from_ or name
    return DataError(
        f'{table.file.label} has no column "{wanted}". {suggest(wanted, unique_names(table.structure.names))}\n'
        f"Give its name in the file as `from`{declared_at}, or declare it `optional: true`."
    )


def sample_values(group: Sequence[Table], position: int | None) -> list[str]:
    """The first values of a field, without empty ones and labels such as "Total"."""
    if position is None:
        return []
    values = (row[position] for table in group for row in table.sample)
    return list(islice((value for value in values if value and not _is_total_label(value)), SAMPLE_ROWS))


def plan(
    group: Sequence[Table],
    name: str,
    column: Column,
    number: int,
    position: int | None,
    file_format: FileFormat,
    known: KnownFormats,
) -> Cast:
    if position is None:
        return Cast(name, column, number, None, "native")
    field, nulls = Sql(f"f{position}"), file_format.nulls
    stored = group[0].structure.types[position] if group[0].structure.types else None
    if not (column.map or nulls or file_format.timezone) and stored in _lossless_parquet_types(column):
        return Cast(name, column, number, field, "native")
    if column.type == "text":
        return Cast(name, column, number, field, "text", formats.TEXT_NULLS if nulls is None else nulls)
    if column.is_number:
        mark, ambiguous = (
            (".", "") if stored not in (None, "VARCHAR") else (known.decimal_mark or ".", known.ambiguous_marks(column))
        )
        return Cast(name, column, number, field, "number", nulls or (), mark, ambiguous)
    if not column.is_dated:
        return Cast(name, column, number, field, column.type, nulls or (), fast_format=column.date_format or "%H:%M:%S")
    declared = column.date_format or file_format.date_format
    example = next(iter(sample_values(group, position)), "")
    return Cast(
        name,
        column,
        number,
        field,
        "datetime",
        nulls or (),
        fast_format=declared or formats.fast_format(example, known.date_order),
        day_format=declared and re.split("[ T,]*%-?[HIzZ]", declared)[0],
        date_order="declared" if declared else known.date_order,
    )


def _lossless_parquet_types(column: Column) -> list[str]:
    """The Parquet types that convert to the column's type without loss."""
    if column.type == "integer":
        return ["BIGINT", "INTEGER", "SMALLINT", "TINYINT"]
    return {"text": [], "double": [], "timestamptz": ["TIMESTAMP WITH TIME ZONE"]}.get(
        column.type, [column.type.upper()]
    )
