"""The user's own commands: `after_publish` and `on_failure`."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from warehouse.engine.locking import beside, try_lock
from warehouse.errors import DataError
from warehouse.pipeline.summary import Summary
from warehouse.project.invocation import TARGET_VARIABLE

if TYPE_CHECKING:
    from warehouse.project.settings import Settings


def is_after_publish_due(database: Path) -> bool:
    return _marker(database).exists()


def expect_after_publish(settings: "Settings", database: Path, run_id: int) -> None:
    """Comes before publishing, so that the command is called in the end, however this run ends."""
    if settings.after_publish:
        _marker(database).unlink(missing_ok=True)  # which may be another user's
        _marker(database).write_text(str(run_id))


def after_publish(settings: "Settings", directory: Path, database: Path, summary: Summary) -> None:
    """Calls the command if the published file still waits for it. Raises if it fails, and it stays due."""
    marker, is_retry = _marker(database), not (summary.published or summary.restored_run_id)
    command = settings.after_publish if database.exists() else None
    with suppress(FileNotFoundError), try_lock(marker, create=False) as is_ours:  # or another run is calling it
        due = marker.read_text()
        if is_ours and (
            status := _call(
                command, settings, directory, database, "published" if is_retry else summary.status, summary
            )
        ):
            raise DataError(
                f"The file was published{' earlier' if is_retry else ''}, but after_publish exited with {status}. "
                "The next run calls it again."
            )
        if is_ours and marker.read_text() == due:  # or else another run has published meanwhile
            marker.unlink()


def on_failure(settings: "Settings", directory: Path, database: Path, summary: Summary) -> int:
    return _call(settings.on_failure, settings, directory, database, summary.status, summary)


def _marker(database: Path) -> Path:
    return beside(database, "after_publish")


def _call(
    command: str | None, settings: "Settings", directory: Path, database: Path, status: str, summary: Summary
) -> int:
    """The command learns of the run from its environment, where text stays text."""
    import subprocess

    if not command:
        return 0
    environment = os.environ | {
        "WAREHOUSE_DATABASE": str(database),
        TARGET_VARIABLE: settings.target or "",
        "WAREHOUSE_STATUS": status,
        "WAREHOUSE_ERROR": "\n\n".join(map(str, summary.errors))[:10_000].replace("\0", ""),
    }
    return subprocess.call(
        command, shell=True, cwd=directory, env=environment, stdin=subprocess.DEVNULL, stdout=sys.__stderr__
    )
