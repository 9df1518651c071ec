"""Files that hold several tables: workbooks, whose parts are sheets, and zip archives, whose parts are members."""

import csv
import datetime as dt
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from warehouse.errors import DataError, suggest
from warehouse.intake.batch import InputFile
from warehouse.intake.sniffer import LINE_BREAK_IN_CELL
from warehouse.project.sources import WORKBOOK_SUFFIXES

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

ZIP_START, XLS_START = (b"PK\x03\x04", b"PK\x05\x06"), b"\xd0\xcf\x11\xe0"
WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
DATA_SUFFIXES = (".csv", ".tsv", ".gz", ".jsonl", ".ndjson", ".parquet", *WORKBOOK_SUFFIXES)


@dataclass(frozen=True)
class Container:
    label: str
    setting: Literal["sheet", "member"]  # the setting that chooses among its parts
    names: list[str]
    likely_names: list[str]  # those that may hold data: no hidden sheets, and no PDFs beside CSV files
    extract: Callable[[str, Path], None]  # writes a part to a file

    def matching(self, patterns: Sequence[str]) -> list[str]:
        """The parts that a setting names. It may list other files' parts too, and "!name" to leave one out."""
        found: set[str] = set()
        for pattern in patterns:
            if pattern.startswith("!") and pattern not in self.names:
                found -= {*names_matching(pattern[1:], self.names)}
            else:
                found |= {*names_matching(pattern, self.likely_names if pattern == "*" else self.names)}
        if not found:
            raise DataError(f'{self.label} has no {self.setting} "{patterns[0]}". {suggest(patterns[0], self.names)}')
        return [name for name in self.names if name in found]


def names_matching(pattern: str, names: Sequence[str]) -> list[str]:
    """The name that equals the pattern, or else those that match it, in any letter case."""
    if pattern in names:
        return [pattern]
    return [name for name in names if fnmatchcase(name.casefold().strip(), pattern.casefold())]


def is_container(start: bytes) -> bool:
    return start.startswith((*ZIP_START, XLS_START))


@contextmanager
def open_container(file: InputFile, decimal_mark: str) -> Iterator[Container]:
    """Opens a workbook or a zip archive. A sheet is extracted as CSV, with numbers that have this decimal mark."""
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    with file.path.open("rb") as stream:
        try:
            archive = zipfile.ZipFile(stream) if stream.peek(4).startswith(ZIP_START) else None
            if archive and not WORKBOOK_MEMBERS & set(archive.namelist()):
                yield _archive(file.label, archive)
            else:
                stream.seek(0)
                yield _workbook(file.label, CalamineWorkbook.from_filelike(stream), decimal_mark)
        except PasswordError:
            raise DataError(f"{file.label}: this workbook has a password. Save it without one.") from None
        except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise DataError(
                f"{file.label}: cannot read this workbook or zip archive ({error}). "
                "If it is damaged or cut short, copy it again. If not, save or unpack it as CSV."
            ) from None


def _archive(label: str, archive: zipfile.ZipFile) -> Container:
    def extract(name: str, target: Path) -> None:
        if archive.getinfo(name).flag_bits & 1:
            raise DataError(f"{label}: this zip archive has a password. Unpack it first.")
        with archive.open(name) as member, target.open("wb") as copy:
            shutil.copyfileobj(member, copy)

    names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)(\.[^/]|__MACOSX/|~\$)", name)]
    if len(set(names)) < len(names):
        raise DataError(f"{label}: this zip archive holds two files of one name. Unpack it first.")
    return Container(
        label, "member", names, [name for name in names if name.lower().endswith(DATA_SUFFIXES)] or names, extract
    )


def _workbook(label: str, workbook: "CalamineWorkbook", decimal_mark: str) -> Container:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    extract = partial(_write_sheet, workbook, decimal_mark)
    return Container(label, "sheet", [sheet.name for sheet in sheets], visible, extract)


def _write_sheet(workbook: "CalamineWorkbook", decimal_mark: str, name: str, target: Path) -> None:
    """Writes a line for each row from the first, so that line numbers are the sheet's row numbers."""
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # in OpenDocument
        sheet, merged = workbook.get_sheet_by_name(name, load_merged_cells=False), []
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            # A label that spans rows belongs to each. A number does not: it would be counted again.
            if left < len(row) and not isinstance(rows[top][left], int | float):
                row[left] = rows[top][left]
    first_column = sheet.start[1] if sheet.start else 0
    with target.open("w", encoding="utf-8", newline="") as copy:
        csv.writer(copy).writerows([_as_text(cell, decimal_mark) for cell in row[first_column:]] for row in rows)


def _as_text(cell: object, decimal_mark: str) -> str:
    if isinstance(cell, str):
        return re.sub(r"\r\n?|\n", LINE_BREAK_IN_CELL, cell) if "\n" in cell or "\r" in cell else cell
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal_mark)
    if isinstance(cell, dt.timedelta):
        minutes, seconds = divmod(abs(round(cell.total_seconds())), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(getattr(cell, "value", cell))  # an error, such as #DIV/0!, has its text as `value`
