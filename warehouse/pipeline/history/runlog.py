"""The log beside the warehouse: a line of JSON for every run, failed ones too."""

import json
import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from warehouse.engine.locking import beside
from warehouse.engine.permissions import restrict_like
from warehouse.pipeline.summary import CheckOutcome, FileSummary, RemovedFile, StepSummary, Summary

REMOVED = "(The message was removed by an erasure.)"


@dataclass(frozen=True)
class LoggedRun:
    status: str
    started_at: str
    seconds: float
    run_id: int | None
    previous_run_id: int | None
    restored_run_id: int | None
    steps: list[StepSummary]
    files: list[FileSummary]
    removed_files: list[RemovedFile]
    histories: list[str]
    checks: list[CheckOutcome]
    notes: list[str]
    errors: list[str]
    rejected: int
    rejects: list[dict[str, Any]]

    @classmethod
    def parse(cls, line: str) -> "LoggedRun":
        entry = json.loads(line)
        run_id = entry["run_id"]
        return cls(
            **{
                name: entry[name]
                for name in ("status", "started_at", "seconds", "run_id", "notes", "errors", "rejected", "rejects")
            },
            previous_run_id=entry.get("previous_run_id", run_id and run_id - 1),  # format 1 numbered them in a row
            restored_run_id=entry.get("restored_run_id"),
            steps=[StepSummary(**each) for each in entry["steps"]],
            files=[FileSummary(**each) for each in entry["files"]],
            removed_files=[RemovedFile(**each) for each in entry.get("removed_files", [])],
            histories=entry.get("histories", []),
            checks=[CheckOutcome(**each) for each in entry.get("checks", [])],
        )


def path_of(database: Path) -> Path:
    return beside(database, "log")


def append(database: Path, summary: Summary) -> None:
    """The log holds rejected values, so it is no more readable than the warehouse."""
    path = path_of(database)
    mode = 0o600 if database.exists() else 0o666
    with open(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, mode), "a", encoding="utf-8") as log:  # noqa: PTH123
        restrict_like(database, path, is_writable=True)
        # The leading line break sets this entry apart from one that a crash cut short.
        log.write("\n" + json.dumps(summary.as_dict()))


def remove_messages(database: Path) -> None:
    """Leaves what runs did, and takes out all that may quote data. A line that a crash cut short goes whole."""
    path, kept = path_of(database), []
    for line in _lines(database):
        with suppress(ValueError, KeyError, TypeError):
            entry = json.loads(line)
            entry |= {"notes": [], "rejects": [], "errors": [REMOVED] * bool(entry["errors"])}
            entry["checks"] = [each | {"message": each["message"] and REMOVED} for each in entry.get("checks", [])]
            kept.append("\n" + json.dumps(entry))
    if path.exists():
        draft = beside(database, "log.new")
        draft.write_text("".join(kept), encoding="utf-8")
        restrict_like(database, draft, is_writable=True)
        draft.replace(path)


def latest(database: Path, count: int) -> list[LoggedRun]:
    """The last runs, oldest first. Of one that was logged again, because its after_publish failed, the later line."""
    runs: dict[object, LoggedRun] = {}
    for index, run in enumerate(_parsed(deque(_lines(database), maxlen=2 * count))):
        runs[(run.started_at, run.run_id, run.restored_run_id) if run.run_id or run.restored_run_id else index] = run
    return list(runs.values())[-count:]


def publications(database: Path) -> Iterator[LoggedRun]:
    """The runs that published and the rollbacks, the latest first."""
    lines = [
        line for line in _lines(database) if not line.startswith(('{"status": "unchanged"', '{"status": "failed"'))
    ]
    return (run for run in _parsed(reversed(lines)) if run.run_id or run.restored_run_id)


def last_run_id(database: Path) -> int:
    return next((run.run_id for run in publications(database) if run.run_id), 0)


def _lines(database: Path) -> Iterator[str]:
    # A log that cannot be read cannot be written either, and that is reported.
    with suppress(OSError), path_of(database).open(encoding="utf-8", errors="replace") as log:
        yield from log


def _parsed(lines: Iterable[str]) -> Iterator[LoggedRun]:
    for line in lines:
        with suppress(ValueError, KeyError, TypeError):
            yield LoggedRun.parse(line)
