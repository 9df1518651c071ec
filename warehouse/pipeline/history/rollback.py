"""Publishes a kept version of the warehouse again."""

import os
from contextlib import ExitStack, closing
from pathlib import Path

from warehouse.engine import publish
from warehouse.engine.locking import beside, run_lock
from warehouse.engine.session import Session, translate_sql_errors
from warehouse.errors import BusyError, DataError, WarehouseError, listed
from warehouse.pipeline import hooks
from warehouse.pipeline.build import plan_next_run
from warehouse.pipeline.cache import Cache
from warehouse.pipeline.history.pinning import only_in
from warehouse.pipeline.history.versions import Version, Versions
from warehouse.pipeline.request import MistakenRequest, Rollback
from warehouse.pipeline.steps.mart_file import publishing_mart
from warehouse.pipeline.summary import Summary
from warehouse.project.settings import Settings
from warehouse.serve.mart_file import is_mart_file
from warehouse.state import store
from warehouse.state.records import MART_FILE
from warehouse.state.store import State


def roll_back(database: Path, cache: Cache, settings: Settings, request: Rollback, summary: Summary) -> None:
    """The version that it replaces is kept in turn, so a rollback can be undone by another."""
    versions = Versions(database)
    if versions.kept() and _is_damaged(database):
        with run_lock(database):
            damaged = database.replace(beside(database, f"damaged-{summary.started_at:%Y%m%dT%H%M%S}"))
        summary.notes.append(f"{database.name} could not be opened. It is now {damaged.name}.")
    with closing(settings.session()) as reader, publish.publishing(database, reader, request.wait) as publisher:
        present = store.read_state(reader)
        version = _choose(versions, present, request.to)
        with ExitStack() as mart_files:
            with closing(settings.session()) as earlier:
                earlier.attach(version.path)
                restored = store.read_state(earlier)
                only_here = only_in(reader, earlier, cache)
                for file in MART_FILE.among(restored.records):
                    path, steps = cache.directory / file.definition.file, [restored.records[key] for key in file.inputs]
                    if is_mart_file(path) or MART_FILE.find(present.records, file.name):
                        mart_files.enter_context(
                            publishing_mart(earlier, file.name.parts[0], steps, path.resolve(), request.wait)
                        )
            publisher.take_as_draft(version.path)
            hooks.expect_after_publish(settings, database, version.run_id)
            keep_as = versions.place_for(present.last_run_id, is_pinned=bool(only_here)) if database.exists() else None
            publisher.publish(keep_as)
            summary.restored_run_id, summary.previous_run_id = version.run_id, present.last_run_id or None
            version.path.unlink()
    if only_here:
        summary.notes.append(
            f"Only run {present.last_run_id} has {' '.join(only_here)} It stays in {keep_as} until you delete that."
        )
    _foresee(database, cache, summary, is_kept=bool(keep_as))


def _is_damaged(database: Path) -> bool:
    try:
        with closing(Session()) as db, translate_sql_errors():
            db.attach(database)
    except DataError:  # and not BusyError
        return os.access(database, os.R_OK)
    except BusyError:
        pass
    return False


def _choose(versions: Versions, present: State, run_id: int | None) -> Version:
    kept = [version for version in versions.kept() if version.run_id != present.last_run_id]
    if run_id is None:
        ancestors = {run.run_id for run in present.runs}
        matches = [version for version in kept if version.run_id in ancestors or not ancestors]
    else:
        matches = [version for version in kept if version.run_id == run_id]
    if matches:
        return matches[-1]
    problem = (
        "No earlier version is kept"
        if run_id is None
        else f"Run {run_id} is {'published already' if run_id == present.last_run_id else 'not kept'}"
    )
    choices = f"Choose with --to from: {', '.join(str(version.run_id) for version in kept)}."
    raise MistakenRequest(f"{problem}. {choices if kept else 'Each run that publishes keeps up to `keep_versions`.'}")


def _foresee(database: Path, cache: Cache, summary: Summary, *, is_kept: bool) -> None:
    """Says what the next run would do, and what is lost if the version that was left `is_kept` nowhere."""
    try:
        with translate_sql_errors():
            plan, gap = plan_next_run(database, cache)
    except WarehouseError as error:
        summary.notes.append(f"The next run would stop: {error}")
        return
    if gap and not is_kept:
        summary.notes.append(f"Run {gap.last_run_id} was published, but is not kept. {' '.join(gap.problems)}")
    summary.steps = [step for step in plan.describe() if step.kind != MART_FILE.name]
    summary.notes += [f"The next run would stop: {error}" for error in plan.errors]
    loads = [(load, each.loads) for each in plan.steps if each.loads for load in each.loads.after]
    paths = list(dict.fromkeys(load.path for load, loading in loads if load.file_id in loading.to_read))
    if paths:
        summary.notes.append(f"The next run would load {listed(paths)} Move away or correct any that is bad.")
