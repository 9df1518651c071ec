"""Looks into the user's files: the tables that each holds, and the settings that those need."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from warehouse.engine.names import free_name, simplified
from warehouse.engine.render import render
from warehouse.engine.session import Session
from warehouse.intake import cells, offsets, zones
from warehouse.intake.batch import InputFile
from warehouse.intake.casts import sample_values
from warehouse.intake.opener import Opener
from warehouse.intake.parts import every_table
from warehouse.intake.sniffer import unique_names
from warehouse.intake.tables import Table, field_names, fields_query
from warehouse.intake.unpivot import period_of
from warehouse.project.sources import FileFormat
from warehouse.scaffold.init import words

DEFAULT_SHEET = r"(?i)(?:sheet|tabelle|feuil|hoja|blad|foglio|лист) ?\d*"


@dataclass(eq=False)
class Part:
    """A table in a file: the whole file, a sheet of a workbook, or a member of an archive."""

    path: Path
    place: dict[str, str]  # its `sheet` and `member`
    is_alone: bool  # in its file
    columns: list[str]  # without those that are to be unpivoted
    settings: dict[str, object]
    sample: dict[str, list[str]]  # the first values under each header
    sums: dict[str, float]  # of each column of numbers, if its file has other parts

    @property
    def name(self) -> str:
        return self.place.get("sheet") or self.place.get("member", "")

    @property
    def has_header(self) -> bool:
        return "header" not in self.settings

    @property
    def known_as(self) -> Path:
        """The path that its source is named after."""
        member, sheet = self.place.get("member"), self.place.get("sheet")
        path = self.path / member if member and not self.is_alone else self.path
        return path / f"{sheet}.csv" if sheet and not (self.is_alone or re.fullmatch(DEFAULT_SHEET, sheet)) else path


def find_parts(db: Session, paths: Sequence[Path], file_format: FileFormat) -> list[Part]:
    parts = []
    with closing(Opener(db, file_format)) as opener:
        for path in paths:
            tables = list(every_table(opener, InputFile(0, path, str(path))))
            for place, table in tables:
                columns, settings = _columns_and_settings(table)
                names = unique_names(table.structure.names)
                sample = {name: sample_values([table], position) for position, name in enumerate(names)}
                sums = _sums(opener, table) if tables[1:] else {}
                parts.append(Part(path, place, len(tables) == 1, columns, settings, sample, sums))
    return parts


def _sums(opener: Opener, table: Table) -> dict[str, float]:
    shape, names = table.shape, table.structure.names
    if not shape or not (numbers := shape.columns(cells.NUMBER)):
        return {}

    def add_up() -> tuple[float, ...]:
        rows, fields = fields_query([table]), field_names(len(names))
        return opener.db.rows(render("scaffold/column_sums", rows=rows, fields=fields, shape=shape, cells=cells))[0]

    return {
        simplified(names[at]): total for at, total in zip(numbers, opener.with_repair([table], add_up), strict=True)
    }


def time_zone(parts: Sequence[Part]) -> str | None:
    """The zone in which the files write their times, if they name one and it is not UTC."""
    columns = (values for part in parts for values in part.sample.values())
    times = [time for values in columns for time in offsets.times_with_offsets(values)]
    local = [time for time in times if time.utcoffset()]
    return (zones.zone_with(times) or zones.zone_with(local)) if local else None


def _columns_and_settings(table: Table) -> tuple[list[str], dict[str, object]]:
    """A table with a column of numbers for each of several periods is to be unpivoted."""
    names = list(table.structure.names)
    if not table.structure.has_header:
        return names, {"header": False}
    periods = {
        position: period
        for position, name in enumerate(names)
        if not (name.isalpha() and words.snake(name) in words.MEASURE)  # which spares loading the names of months
        and (period := period_of(name))
        and cells.usual_kind(row[position] for row in table.sample) in (cells.NUMBER, cells.EMPTY)
    }
    if len(periods) < 2:
        return names, {}
    others = [name for position, name in enumerate(names) if position not in periods]
    ((period, _),) = Counter(periods.values()).most_common(1)
    new_names = {"name": "period" if period == "date" else period, "value": "value"}
    return others, {"unpivot": {setting: free_name(name, others) for setting, name in new_names.items()}}
