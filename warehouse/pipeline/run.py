"""A run from start to end. However it fails, it gives a message, a line in the log, and a call of `on_failure`."""

import os
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from warehouse.engine import interrupts
from warehouse.engine.progress import Progress
from warehouse.errors import BusyError, DataError, UsageError, WarehouseError
from warehouse.pipeline import hooks
from warehouse.pipeline.cache import Cache
from warehouse.pipeline.history import runlog
from warehouse.pipeline.request import MistakenRequest, Request, Rollback
from warehouse.pipeline.summary import Summary
from warehouse.project.invocation import Invocation

if TYPE_CHECKING:
    from warehouse.project.settings import Settings


def run(directory: Path, request: Request | Rollback, progress: Progress, invocation: Invocation) -> Summary:
    """Brings a warehouse up to date, or rolls it back. What goes wrong is in the summary's `errors`."""
    if not directory.is_dir():
        raise UsageError(f"There is no folder {directory}.")
    directory = directory.resolve()
    summary, cache = Summary(dry_run=isinstance(request, Request) and request.dry_run), Cache(directory, invocation)
    began = time.monotonic()
    database = cache.unchanged_database() if isinstance(request, Request) and request.is_plain else None
    if database and not hooks.is_after_publish_due(database.resolve()):
        with suppress(OSError):  # or else it goes the long way, which reports that
            _log(database.resolve(), summary, began)
            return summary
    with interrupts.watching() as signals:
        _Attempt(cache, request, progress, summary, signals, began).run()
    return summary


class _Attempt:
    def __init__(
        self,
        cache: Cache,
        request: Request | Rollback,
        progress: Progress,
        summary: Summary,
        signals: interrupts.Signals,
        began: float,
    ) -> None:
        self.cache, self.request, self.progress, self.summary = cache, request, progress, summary
        self.signals, self.began, self.directory = signals, began, cache.directory
        self.settings: Settings | None = None  # until they have been read
        self.interruption: BaseException | None = None

    def run(self) -> None:
        summary = self.summary
        with self._catching():
            self._work()
        if not summary.dry_run and not any(isinstance(error, MistakenRequest) for error in summary.errors):
            self._conclude()
        if self.interruption:
            self.progress.say("\n\n".join(map(str, summary.errors)))
            raise self.signals.exit() or self.interruption

    def _work(self) -> None:
        from warehouse.engine.session import translate_sql_errors
        from warehouse.project.settings import Settings

        with translate_sql_errors():
            self.settings = settings = Settings.read(self.directory, self.cache.invocation)
            database = (self.directory / settings.database).resolve()
            if isinstance(self.request, Rollback):
                from warehouse.pipeline.history.rollback import roll_back

                roll_back(database, self.cache, settings, self.request, self.summary)
            else:
                from warehouse.pipeline.build import build

                build(database, self.cache, self.request, self.progress, self.summary)

    def _conclude(self) -> None:
        from warehouse.project.settings import Settings

        summary, directory = self.summary, self.directory
        settings = self.settings or Settings.salvage(directory, self.cache.invocation)
        database = (directory / settings.database).resolve()
        is_project = summary.published or any(
            os.path.lexists(directory / name) for name in ("warehouse.yml", "etl", "marts")
        )
        is_new = bool(summary.published or summary.restored_run_id)
        if is_new:  # the user's command may read the log, as a report does
            self._write_log(database)
        logged = len(summary.errors) if is_new else None
        is_busy = not is_new and any(isinstance(error, BusyError) for error in summary.errors)
        with self._catching():
            if self.settings and not (self.interruption or is_busy) and hooks.is_after_publish_due(database):
                hooks.after_publish(settings, directory, database, summary)
        if is_project and logged != len(summary.errors) and settings.target == self.cache.invocation.target:
            self._write_log(database)
        with self._catching():
            if summary.errors and (status := hooks.on_failure(settings, directory, database, summary)):
                self.progress.say(f"on_failure exited with {status}.")

    def _write_log(self, database: Path) -> None:
        try:
            _log(database, self.summary, self.began)
        except OSError as error:
            message = f"The run log {runlog.path_of(database)} cannot be written: {error.strerror}."
            if message not in map(str, self.summary.errors):
                self.summary.errors.append(DataError(message))

    @contextmanager
    def _catching(self) -> Iterator[None]:
        """Turns whatever is raised into one of the summary's errors."""
        try:
            yield
        except BaseException as error:
            if self.signals.received or not isinstance(error, Exception):
                self.interruption = error
                self.summary.errors.append(DataError(f"The run was stopped by {self.signals.cause_of(error)}."))
            else:
                self.summary.errors.append(error if isinstance(error, WarehouseError) else _unexpected(error))


def _log(database: Path, summary: Summary, began: float) -> None:
    summary.seconds = round(time.monotonic() - began, 3)
    runlog.append(database, summary)


def _unexpected(error: Exception) -> WarehouseError:
    place = traceback.extract_tb(error.__traceback__)[-1]
    reported = WarehouseError(
        f"The run failed unexpectedly: {type(error).__name__}: {error} "
        f"({Path(place.filename).name}, line {place.lineno}). This is a fault in Lodestar. Please report it."
    )
    reported.__cause__ = error
    return reported
