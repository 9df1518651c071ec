"""A file as a table of text fields. DuckDB scans it, and Python finds the line numbers of its rejects."""

import glob
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.intake import sniffer
from warehouse.intake.batch import InputFile, Reject
from warehouse.intake.sniffer import PADDING, FileStructure, Record
from warehouse.intake.text import open_text

LAYOUT_FIELDS = {"baskets": ("basket", "item"), "sequences": ("sequence", "position", "item")}


@dataclass(eq=False)
class Table:
    """A file, ready to scan."""

    file: InputFile
    path: Path  # the file itself, or its copy in UTF-8
    structure: FileStructure
    sample: list[list[str]] = field(default_factory=list)  # its first rows
    clean_copy: Path | None = None  # a repaired copy: uniform line endings, and only well-formed rows
    ragged: list[Reject] = field(default_factory=list)  # rows with the wrong number of fields
    ragged_count: int = 0
    stored: Name | None = None  # a scratch table of its reshaped rows, each with its `_position` among those written
    written_as: "Table | None" = None  # the table before it was unpivoted
    part_of: int | None = None  # the id of its workbook or archive, if it has another id itself

    @property
    def load_id(self) -> int:
        """The `_file` of its rows once they are loaded."""
        return self.file.id if self.part_of is None else self.part_of

    def rows(self, *, strict: bool = False) -> Iterator[Record]:
        """Its rows, including ragged ones, but not repetitions of the header."""
        names = list(self.structure.names)
        named = self.structure.has_header and len(names) > 1
        with open_text(self.path, self.file.label) as text:
            for record in islice(sniffer.records(text, self.structure, strict=strict), self.structure.has_header, None):
                fields = record.fields
                if not (
                    named and names[0] in fields[0] and [each.strip(PADDING) for each in fields[: len(names)]] == names
                ):
                    yield record

    def fits(self, fields: list[str]) -> bool:
        width = len(self.structure.names)
        return len(fields) == width or (len(fields) > width and not "".join(fields[width:]).strip())

    def lines_of(self, db: Session, ordinals: Collection[int]) -> dict[int, int | None]:
        """The physical line of each of these rows of its scan, which count from 0."""
        positions = {ordinal: ordinal for ordinal in ordinals}
        if self.stored and ordinals:
            query = render("intake/positions", stored=self.stored, file_id=self.file.id, ordinals=[*ordinals])
            positions = dict(db.rows(query))
        lines = (self.written_as or self).lines_at(set(positions.values()))
        return {ordinal: lines.get(position) for ordinal, position in positions.items()}

    def lines_at(self, positions: Collection[int]) -> dict[int, int]:
        """The physical line of each of these rows of the file, which count from 0. Parquet has row numbers."""
        if self.structure.kind == "parquet":
            return {position: position + 1 for position in positions}
        if self.structure.kind not in ("csv", "jsonl") or not positions:
            return {}
        numbered = enumerate(islice(self._lines(), max(positions) + 1))
        return {position: line for position, line in numbered if position in positions}

    def _lines(self) -> Iterator[int]:
        if self.structure.kind == "csv":
            yield from (line for line, fields in self.rows() if self.fits(fields))
        else:
            with open_text(self.path, self.file.label) as text:
                yield from (number for number, line in enumerate(text, 1) if line.strip())


def fields_query(tables: Sequence[Table], *, with_position: bool = False) -> Sql:
    """A query of the rows of tables that can share a scan: `f0`, `f1`, … and `_file`.

    `_position` counts the rows of a single table from 0.
    """
    structure = tables[0].structure
    if stored := tables[0].stored:
        columns = Sql("*" if with_position else "* exclude (_position)")
        return compose("select {} from {} where _file in ({})", columns, stored, [each.file.id for each in tables])
    if with_position:
        return compose("select *, row_number() over () - 1 as _position from (\n{}\n)", fields_query(tables))
    if tables[0].clean_copy:
        structure = (
            FileStructure("csv", structure.names, has_header=False, is_sheet=structure.is_sheet)
            if structure.kind == "csv"
            else replace(structure, gzipped=False)
        )
    return render(
        f"intake/{'lines' if structure.kind in LAYOUT_FIELDS else 'fields'}",
        structure=structure,
        is_clean_copy=tables[0].clean_copy is not None,
        paths=[escape_glob(table.clean_copy or table.path) for table in tables],
        file_id=_file_id([table.file.id for table in tables]),
        fields=[Sql(f"f{position}") for position in range(len(structure.names))],
        blank=sniffer.BLANK,
        padding=PADDING,
        line_break=sniffer.LINE_BREAK_IN_CELL,
        delimiter_code=ord(structure.delimiter),
        pointers=_pointers(structure.names) if structure.kind == "jsonl" else [],
    )


def _pointers(keys: Sequence[str]) -> list[str]:
    """A JSON pointer to each key, if DuckDB cannot name columns after them."""
    if len({key.lower() for key in keys if key}) == len(keys):
        return []
    return ["/" + key.replace("~", "~0").replace("/", "~1") for key in keys]


def _file_id(ids: list[int]) -> Sql:
    """The id of the file that a row is from. DuckDB builds a list anew for every file, so this uses none."""
    if ids == list(range(ids[0], ids[0] + len(ids))):
        return compose("file_index::integer + {}", ids[0]) if ids[0] else Sql("file_index::integer")
    return compose("substr({}, file_index::integer * 11 + 1, 11)::integer", "".join(f"{id:11}" for id in ids))


def file_date(tables: Sequence[Table]) -> Sql:
    """The date in the name of the file that a row is from, looked up by its `_file`."""
    dates = {table.file.id: str(table.file.date) for table in tables}
    text = "".join(dates.get(id, " " * 10) for id in range(min(dates), max(dates) + 1))
    return compose("substr({}, (_file - {}) * 10 + 1, 10)::date", text, min(dates))


def group_by_structure(tables: Sequence[Table]) -> list[list[Table]]:
    """The groups that can share a scan."""
    groups: dict[object, list[Table]] = {}
    for table in tables:
        groups.setdefault((table.structure, table.clean_copy is None, table.stored), []).append(table)
    return list(groups.values())


def escape_glob(path: Path) -> str:
    """The path with glob characters escaped, so that DuckDB does not take it for a pattern."""
    return glob.escape(str(path.absolute()))
