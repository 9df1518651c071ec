"""Notices a warehouse that is missing, or older than its run log shows, and finds the loads that it would lack."""

import datetime as dt
from collections.abc import Iterator
from pathlib import Path

from warehouse.errors import DataError, counted, listed
from warehouse.pipeline.history import runlog
from warehouse.pipeline.history.runlog import LoggedRun
from warehouse.pipeline.history.versions import Versions
from warehouse.pipeline.plan import Plan
from warehouse.pipeline.steps.base import PlanContext
from warehouse.pipeline.steps.database import DatabaseStep
from warehouse.pipeline.summary import FileSummary, RemovedFile
from warehouse.state.store import State


def check(database: Path, context: PlanContext, plan: Plan) -> list[str]:
    """Raises if going on would lose loads or unloads. If the request allows that, returns a note that lists them."""
    missed = list(_missed(database, context.state))
    loaded: dict[str, FileSummary] = {}
    unloaded: dict[str, RemovedFile] = {}
    for run in reversed(missed):
        for removed in run.removed_files:
            loaded.pop(removed.sha256, None)
            unloaded |= {removed.sha256: removed} if removed.is_unloaded else {}
        for file in run.files:
            loaded[file.sha256 or file.file] = file
            unloaded.pop(file.sha256 or "", None)

    fetchable = {step.label for step in plan.selected if isinstance(step, DatabaseStep) and not step.feeds_history}
    gone = [file for file in loaded.values() if file.source not in fetchable and not _can_be_had(file, context)]
    back = [file for file in unloaded.values() if _would_count(file, context)]
    problems = []
    if gone:
        rows = counted(sum(file.loaded for file in gone), "row")
        problems.append(f"{rows} came from files that are gone or overwritten: {listed(file.file for file in gone)}")
    if back:
        problems.append(f"Files that were unloaded would count again: {listed(file.file for file in back)}")
    if not problems:
        return []
    if context.request.unreadable == "drop" and not context.request.select:
        return [f"Going on without the runs up to {missed[0].run_id}. {' '.join(problems)}"]
    state = f"is as run {context.state.last_run_id} left it" if context.state.runs else "is missing or empty"
    kept = " `warehouse rollback` publishes an earlier version that is kept." if Versions(database).kept() else ""
    raise DataError(
        f"{database.name} {state}, but its log shows that run {missed[0].run_id} was published. {' '.join(problems)}\n"
        f"Restore the warehouse or the files, or run with `--unreadable drop` to go on without them.{kept}"
    )


def _missed(database: Path, state: State) -> Iterator[LoggedRun]:
    """The runs that led to the last published file but that this one lacks, the latest first."""
    present = {(run.run_id, run.started_at.replace(tzinfo=dt.UTC).isoformat(timespec="seconds")) for run in state.runs}
    wanted = None
    for run in runlog.publications(database):
        wanted = wanted or run.restored_run_id or run.run_id
        if run.run_id == wanted:
            if (run.run_id, run.started_at) in present:
                return
            yield run
            if not (wanted := run.previous_run_id):
                return


def _can_be_had(file: FileSummary, context: PlanContext) -> bool:
    stored = context.state.loads
    if file.sha256 is None:  # format 1 logged only the path
        return (context.project.directory / file.file).exists() or any(load.path == file.file for load in stored)
    return context.cache.is_on_disk(file.file, file.sha256) or any(load.sha256 == file.sha256 for load in stored)


def _would_count(file: RemovedFile, context: PlanContext) -> bool:
    statuses = {load.status for load in context.state.loads if load.sha256 == file.sha256}
    return "unloaded" not in statuses and ("loaded" in statuses or context.cache.is_on_disk(file.file, file.sha256))
