"""A run from start to end: the build, the log, and the user's own commands."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from warehouse.engine.progress import Progress
from warehouse.errors import DataError, UsageError, WarehouseError
from warehouse.pipeline import runlog
from warehouse.pipeline.disk import Disk
from warehouse.pipeline.summary import MistakenRequest, Request, Summary


def run(directory: Path, request: Request, progress: Progress) -> Summary:
    """Brings a warehouse up to date. What goes wrong is in the summary's `errors`."""
    if not directory.is_dir():
        raise UsageError(f"There is no folder {directory}.")
    directory = directory.resolve()
    began, summary, disk = time.monotonic(), Summary(dry_run=request.dry_run), Disk(directory)
    if request.is_plain and (database := disk.unchanged_database()):
        _log(database.resolve(), summary, began)
        return summary

    from warehouse.engine.session import explained
    from warehouse.pipeline.build import build
    from warehouse.project.settings import Settings

    settings = Settings.read(directory)
    database = (directory / settings.database).resolve()
    try:
        with explained():
            build(database, disk, request, progress, summary)
    except WarehouseError as error:
        summary.errors.append(error)
    if request.dry_run or any(isinstance(error, MistakenRequest) for error in summary.errors):
        return summary

    # The user's commands may read the log, as a report does.
    if summary.published or any((directory / name).exists() for name in ("warehouse.yml", "etl", "marts")):
        _log(database, summary, began)
    if summary.published and (status := _call(settings.after_publish, directory, database, summary)):
        summary.errors.append(DataError(f"The file was published, but after_publish exited with {status}."))
        _log(database, summary, began)
    if summary.errors and (status := _call(settings.on_failure, directory, database, summary)):
        progress.say(f"on_failure exited with {status}.")
    return summary


def _log(database: Path, summary: Summary, began: float) -> None:
    summary.seconds = round(time.monotonic() - began, 3)
    with suppress(OSError):  # a full disk must not hide how the run itself ended
        runlog.append(database, summary)


def _call(command: str | None, directory: Path, database: Path, summary: Summary) -> int:
    """Runs a user's command, if there is one. It learns of the run from its environment, where text stays text."""
    import subprocess

    if not command:
        return 0
    environment = os.environ | {
        "WAREHOUSE_DATABASE": str(database),
        "WAREHOUSE_STATUS": summary.status,
        "WAREHOUSE_ERROR": "\n\n".join(map(str, summary.errors))[:10_000].replace("\0", ""),
    }
    return subprocess.call(
        command, shell=True, cwd=directory, env=environment, stdin=subprocess.DEVNULL, stdout=sys.__stderr__
    )
