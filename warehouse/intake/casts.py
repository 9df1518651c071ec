"""Plans each column's cast."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from warehouse.engine.render import Sql
from warehouse.intake import formats
from warehouse.intake.formats import KnownFormats
from warehouse.intake.sniffer import SAMPLE_ROWS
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
