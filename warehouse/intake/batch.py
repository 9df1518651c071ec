"""The inputs and results of the intake: files in; typed rows, row counts and rejects out."""

import datetime as dt
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from warehouse.engine.render import Name
from warehouse.errors import DataError


@dataclass(frozen=True)
class InputFile:
    id: int  # becomes the `_file` of its rows
    path: Path
    label: str  # its name in messages
    date: dt.date | None = None  # the date in its name
    may_lack: frozenset[str] = frozenset()  # declared columns that may be absent from this file
    is_sheet: bool = False  # whether it is a workbook's sheet, written out as CSV


class Reject(NamedTuple):
    """A rejected row: where it is, and what is wrong with it."""

    file: str
    line: int | None
    column_name: str | None
    value: str | None
    reason: str


@dataclass
class RowCounts:
    """How many of one file's rows were loaded, dropped as duplicates (`collapsed`) or rejected."""

    loaded: int = 0
    collapsed: int = 0
    rejected: int = 0
    missing: list[str] = field(default_factory=list)  # declared columns that it lacks

    @property
    def read(self) -> int:
        return self.loaded + self.collapsed + self.rejected


@dataclass
class Batch:
    """The outcome of reading some files of one source."""

    rows: Name  # a scratch table: the source's output columns, then `_file integer`
    row_counts: dict[int, RowCounts]  # by file id
    rejects: list[Reject]
    learned: dict[str, str]  # the decimal mark and date order detected so far, for later batches
    notes: list[str]
    file_ids: dict[str, int] = field(default_factory=dict)  # by the label in a reject, which may name a sheet


class UndeclaredRows(NamedTuple):
    """The result of reading files that have no source declaration, with inferred types."""

    rows: Name
    notes: list[str]
    unread: list[str]  # columns that were skipped because the caller does not need them


class EmptyFileError(DataError):
    """A file or a sheet holds nothing, not even a header."""


class RejectsError(DataError):
    """More rows were rejected than the source allows."""

    def __init__(self, message: str, rejects: list[Reject]) -> None:
        super().__init__(message)
        self.rejects = rejects


def error_summary(error: Exception) -> str:
    """The first line of a DuckDB error, without its "Binder Error: " prefix."""
    return re.sub(r"^[\w ]+ Error: ", "", str(error).split("\n")[0])
