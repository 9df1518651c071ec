"""What goes into the intake, and what comes out."""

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
    label: str  # what messages call it
    date: dt.date | None = None  # the date in its name
    may_lack: frozenset[str] = frozenset()  # declared columns that it need not have


class Reject(NamedTuple):
    """A row that was set aside."""

    file: str
    line: int | None
    column_name: str | None
    value: str | None
    reason: str


@dataclass
class Tally:
    """What became of one file's rows."""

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
    tallies: dict[int, Tally]  # by file id
    rejects: list[Reject]
    learned: dict[str, str]  # what these files proved about the source's spelling, for later batches
    notes: list[str]


class Undeclared(NamedTuple):
    """The outcome of reading files that nobody declared."""

    rows: Name
    notes: list[str]
    unread: list[str]  # the columns that were not needed


class RejectsError(DataError):
    """More rows were rejected than the source allows."""

    def __init__(self, message: str, rejects: list[Reject]) -> None:
        super().__init__(message)
        self.rejects = rejects


def gist(error: Exception) -> str:
    """The first line of DuckDB's message, less the kind of error."""
    return re.sub(r"^[\w ]+ Error: ", "", str(error).split("\n")[0])
