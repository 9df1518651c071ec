"""Plans a build, carries it out on a draft, and publishes the units that succeed."""

import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from warehouse.engine import publish
from warehouse.engine.progress import Progress
from warehouse.engine.session import Session, explained
from warehouse.errors import WarehouseError, suggest
from warehouse.mining import registry
from warehouse.pipeline import catalog, graph, meta
from warehouse.pipeline.disk import Disk
from warehouse.pipeline.files import loads_of
from warehouse.pipeline.mart_files import MartFileStep
from warehouse.pipeline.meta import Record
from warehouse.pipeline.parsed import RememberingTables
from warehouse.pipeline.step import SHARED, Run, Step
from warehouse.pipeline.summary import Built, MistakenRequest, Request, Summary
from warehouse.project.load import load_project
from warehouse.project.project import Project, folded


class UnitError(Exception):
    def __init__(self, unit: str, error: WarehouseError) -> None:
        self.unit, self.error = unit, error


def build(database: Path, disk: Disk, request: Request, progress: Progress, summary: Summary) -> None:
    """Fills in `summary`. A unit's failure goes there too; any other is raised."""
    project = load_project(disk.directory, lambda method: registry.method(method).options)
    every_source = [] if request.select or request.unload else project.all_sources
    with disk.hashing(pattern for source in every_source for pattern in source.path):
        _build(project, database, disk, request, progress, summary)


def _build(
    project: Project, database: Path, disk: Disk, request: Request, progress: Progress, summary: Summary
) -> None:
    tables = RememberingTables(project, disk.recall("parsed"))
    declared = graph.steps_of(project, tables)
    started_at = summary.started_at.replace(tzinfo=None)
    with closing(project.settings.session()) as reader, _holding(database, reader, request) as publisher:
        loads, workshop = meta.loads(reader), publisher.workshop if publisher else None
        run = Run(reader, project, request, disk, progress, started_at, meta.records(reader), loads, workshop)
        run.last_file_id = max((load.file_id for load in loads), default=0)
        _check_named_file(run)
        steps = (
            graph.selected(declared, request.select) if request.select else graph.with_removals(declared, run.before)
        )

        # There is no undoing half a unit, so after a failure the others start again on a fresh draft.
        while True:
            try:
                planned = _plan(run, steps)
                if publisher is None:
                    summary.steps = [
                        Built(str(step.name), step.kind, why) for step, why in planned if step.unit != SHARED
                    ]
                elif any(step.writes and (step.unit != SHARED or not summary.errors) for step, _ in planned):
                    _build_and_publish(run, steps, declared, publisher, summary)
                elif planned:
                    _carry_out(run, [step for step, _ in planned if not step.writes], summary)
                break
            except UnitError as failure:
                if failure.unit == SHARED:
                    raise failure.error from None
                summary.errors.append(failure.error)
                summary.steps, summary.files, summary.notes = [], [], []
                steps = graph.without_unit(steps, failure.unit)
        if publisher:
            disk.remember("parsed", tables.found)
            unfinished = summary.errors or any(step.is_volatile() for step in steps)
            stale = any(record.stale_because for record in run.records.values())
            complete = not (unfinished or stale or request.select or request.unload)
            files = [mart.settings.file for mart in project.marts.values() if mart.settings.file]
            disk.save([project.settings.database, *files] if complete else None)


@contextmanager
def _holding(database: Path, reader: Session, request: Request) -> Iterator[publish.Publisher | None]:
    if not request.dry_run:
        with publish.publishing(database, reader, request.wait) as publisher:
            yield publisher
        return
    if database.exists():
        reader.attach(database)
    yield None


def _check_named_file(run: Run) -> None:
    if not (file := run.request.unload or run.request.reload):
        return
    if not (loads := loads_of(run, run.loads, file)):
        raise MistakenRequest(f"No loaded file is called {file}. {suggest(file, (load.path for load in run.loads))}")
    if run.request.unload and all(load.status == "unloaded" for load in loads):
        raise MistakenRequest(f"{loads[0].path} is unloaded already. Add --undo to load it again.")
    if run.request.reload and all(load.status != "unloaded" for load in loads):
        raise MistakenRequest(f"{loads[0].path} is loaded, so there is nothing to undo.")


def _plan(run: Run, steps: list[Step]) -> list[tuple[Step, str]]:
    """The steps to build and why, supposing that each changes its tables."""
    run.records = dict(run.before)
    planned = []
    for step in steps:
        with _blaming(step):
            if reason := _reason(run, step):
                planned.append((step, reason))
                run.records[step.key] = Record(str(step.name), step.kind, step.unit, changed_in_run=-1)
    # The catalog writes to the memory of steps that are not built.
    run.records = {key: replace(record, memory=dict(record.memory)) for key, record in run.before.items()}
    return planned


def _reason(run: Run, step: Step) -> str | None:
    if step.kind == "removal":
        return "it is no longer declared"
    news, earlier = step.news(run), run.earlier(step)
    if earlier is None:
        return "it is new"
    if run.request.full_refresh:
        return "full refresh"
    if earlier.declaration != step.declaration(run.project):
        return "its declaration changed"
    changed = [str(name) for name in step.inputs if run.change_of(name, step)]
    if news or changed:
        return news or f"{', '.join(changed[:3])}{' and more' if changed[3:] else ''} changed"
    if earlier.inputs.keys() != {*map(folded, step.inputs)}:
        return "what it reads has changed"
    return "it failed last time" if earlier.stale_because else None


def _build_and_publish(
    run: Run, steps: list[Step], declared: list[Step], publisher: publish.Publisher, summary: Summary
) -> None:
    draft = publisher.new_draft()
    with closing(run.project.settings.session(spill=publisher.workshop / "spill")) as db:
        db.attach(draft, write=True)
        if not meta.is_present(db):
            meta.create(db)
        attempt = replace(
            run, db=db, run_id=meta.begin_run(db, run.started_at), changes={}, files=[], notes=[], counts={}
        )
        _carry_out(attempt, steps, summary)
        run.records = attempt.records
        if _written(attempt.records) == _written(run.before):
            return
        with run.progress.working_on("publishing"), ExitStack() as mart_files:
            catalog.describe(attempt, declared)
            for step in steps:
                if isinstance(step, MartFileStep) and step.key in attempt.changes:
                    with _blaming(step):
                        mart_files.enter_context(step.publishing(attempt))
            meta.save_records(db, attempt.records.values())
            meta.end_run(db, attempt.run_id, summary)
            publish.finish(db)
            publisher.publish(draft)
            summary.run_id = attempt.run_id


def _written(records: Mapping[str, Record]) -> dict[str, Record]:
    return {key: record for key, record in records.items() if record.kind != "check"}


def _carry_out(run: Run, steps: list[Step], summary: Summary) -> None:
    done = []
    for step in steps:
        with _blaming(step):
            if reason := _reason(run, step):
                began = time.monotonic()
                with run.progress.working_on(str(step.name)):
                    _build_step(run, step)
                if step.unit != SHARED:
                    seconds = round(time.monotonic() - began, 3)
                    done.append((step, reason, seconds))
                    run.progress.say(f"{step.name}: {reason} ({seconds:.2f} s)")
    # Counted last, since facts add members to dimensions.
    summary.steps = [Built(str(step.name), step.kind, why, step.rows(run), seconds) for step, why, seconds in done]
    summary.files, summary.notes = run.files, run.notes


def _build_step(run: Run, step: Step) -> None:
    earlier = run.earlier(step)
    record = run.records[step.key] = Record(
        str(step.name),
        step.kind,
        step.unit,
        changed_in_run=earlier.changed_in_run if earlier else 0,
        declaration=step.declaration(run.project),
        inputs={key: run.records[key].changed_in_run for key in map(folded, step.inputs)},
        memory=deepcopy(earlier.memory) if earlier else {},
    )
    run.redeclared |= step.writes and run.is_redeclared(step)
    with run.db.scope() as keep:
        if change := step.build(run):
            record.changed_in_run = run.run_id
            run.changes[step.key] = change
            keep += [scratch for scratch in (change.pending, change.moved) if scratch]
    if earlier:
        run.drop_unclaimed(earlier)


@contextmanager
def _blaming(step: Step) -> Iterator[None]:
    """Says which step an error is in, and fails that step's unit."""
    try:
        with (
            step.origin.blamed(),
            explained(f"{step.name} ({step.origin})" if step.origin.file else str(step.name)),
        ):
            yield
    except WarehouseError as error:
        raise UnitError(step.unit, error) from error
