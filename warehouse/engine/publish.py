"""Publishes a warehouse whole or not at all: a run builds on a copy, and renames it over the file.

Readers keep the snapshot they have open, so they never block a run, nor see half of one.
"""

import os
import re
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import duckdb

from warehouse.engine.render import compose
from warehouse.engine.session import CATALOG, Session
from warehouse.errors import BusyError, DataError


def beside(database: Path, suffix: str) -> Path:
    return database.with_name(f"{database.name}.{suffix}")


class Publisher:
    """The sole right to replace one file."""

    def __init__(self, database: Path, reader: Session, original: BinaryIO | None) -> None:
        self.database = database
        self.reader = reader  # has the file open read-only, which keeps writers out
        self.workshop = beside(database, "building")
        self._original = original  # stays open: closing any descriptor would drop the reader's lock
        self._state = _state(database)

    def new_draft(self) -> Path:
        """A copy of the published file to build on, or a place for the first."""
        draft = self.workshop / self.database.name
        for leftover in (draft, beside(draft, "wal")):
            leftover.unlink(missing_ok=True)
        if self._original:
            self._original.seek(0)
            try:
                with draft.open("wb") as copy:
                    shutil.copyfileobj(self._original, copy, 1 << 20)
            except OSError as error:
                raise DataError(
                    f"Could not copy {self.database} to build on: {error.strerror}. "
                    "It is as it was. A run needs room for a second copy beside it."
                ) from None
        return draft

    def publish(self, draft: Path) -> None:
        if self._original:  # a writer may have got in, if other code in this process closed the file
            self.reader.run(compose("use memory; detach {}", CATALOG))
            _attach(self.reader, self.database)
        if _state(self.database) != self._state:
            raise BusyError(f"{self.database} was written to during the run, so it was left alone. Run again.")
        if os.name == "nt" and self._original:  # Windows cannot rename over an open file
            self.reader.close()
            self._original.close()
        replace(draft, self.database)


@contextmanager
def publishing(database: Path, reader: Session, wait: float) -> Iterator[Publisher]:
    """Takes the right to replace a file, waiting up to `wait` seconds for it."""
    database.parent.mkdir(parents=True, exist_ok=True)
    deadline = time.monotonic() + wait
    while True:
        with ExitStack() as held:
            try:
                held.enter_context(_run_lock(database))
                _fold_in_log(database)
                original = None
                if database.exists():
                    _attach(reader, database)
                    original = held.enter_context(database.open("rb"))
            except BusyError:
                if time.monotonic() >= deadline:
                    raise
            else:
                yield Publisher(database, reader, original)
                return
        time.sleep(0.2)


def finish(db: Session) -> None:
    """Writes a draft out and closes it."""
    db.run(compose("checkpoint {}", CATALOG))
    db.close()


def replace(draft: Path, target: Path) -> None:
    """Renames a finished draft over a file, durably, keeping the file's permissions."""
    with suppress(FileNotFoundError):
        shutil.copymode(target, draft)
        with suppress(PermissionError, AttributeError):
            os.chown(draft, target.stat().st_uid if os.geteuid() == 0 else -1, target.stat().st_gid)
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    try:
        draft.replace(target)
    except PermissionError as error:
        raise BusyError(
            f"{target} could not be replaced ({error.strerror}), and is as it was. "
            "On Windows, close the programs that have it open, and run again."
        ) from None
    if os.name == "posix":
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def _run_lock(database: Path) -> Iterator[None]:
    """Keeps a second run out, and gives this one a clean workshop.

    SQLite's lock works on every system, between threads too, and dies with its process.
    """
    workshop = beside(database, "building")
    with ExitStack() as held:
        try:
            lock = held.enter_context(closing(sqlite3.connect(beside(database, "lock"), timeout=0)))
            lock.executescript("pragma journal_mode = off; begin exclusive")
        except sqlite3.Error as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise DataError(f"Cannot lock {beside(database, 'lock')}: {error}.") from None
            holders = "".join(f" (PID {path.stem})" for path in workshop.glob("*.pid"))
            raise BusyError(f"Another run{holders} is building {database}. Try later, or use --wait.") from None
        shutil.rmtree(workshop, ignore_errors=True)  # what a killed run left
        workshop.mkdir(mode=0o700)
        held.callback(shutil.rmtree, workshop, ignore_errors=True)
        (workshop / f"{os.getpid()}.pid").touch()
        yield


def _fold_in_log(database: Path) -> None:
    """A log left by a killed shell would be replayed onto the new file, and could ruin it."""
    log = beside(database, "wal")
    if log.exists() and not database.exists():
        log.unlink()
    elif log.exists():
        with closing(duckdb.connect()) as connection, _naming_the_holder(database):
            connection.execute(compose("attach {} as {}; checkpoint {}", database, CATALOG, CATALOG).text)


def _attach(db: Session, database: Path) -> None:
    with _naming_the_holder(database):
        db.attach(database)


@contextmanager
def _naming_the_holder(database: Path) -> Iterator[None]:
    try:
        yield
    except duckdb.ResourceInUseException:
        raise BusyError(f"{database} is open in this very process (PID {os.getpid()}). Close it first.") from None
    except duckdb.IOException as error:
        if "lock" not in str(error).replace(str(database), "").replace("block", ""):
            raise
        holder = re.search(r"held in (.*?\(PID \d+\)|PID \d+)", str(error))
        raise BusyError(
            f"{database} is in use by {holder[1] if holder else 'another process'}, and has to be free of "
            "writers. Close it there, or open it read-only, or use --wait."
        ) from None


def _state(database: Path) -> object:
    stats = [path.stat() if path.exists() else None for path in (database, beside(database, "wal"))]
    return [stat and (stat.st_ino, stat.st_size, stat.st_mtime_ns) for stat in stats]
