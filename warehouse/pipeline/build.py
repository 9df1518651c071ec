"""Takes the lock, plans, executes the plan on a draft, and publishes the units that succeed."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from warehouse.engine import publish
from warehouse.engine.progress import Progress
from warehouse.engine.session import Session
from warehouse.errors import BusyError
from warehouse.mining import registry
from warehouse.pipeline import catalog, graph, hooks, losses
from warehouse.pipeline.cache import Cache
from warehouse.pipeline.erasure import purge
from warehouse.pipeline.erasure.request import erasing_for, what_goes
from warehouse.pipeline.execute import Execution
from warehouse.pipeline.functions import Functions
from warehouse.pipeline.history import missed_runs, pinning, runlog
from warehouse.pipeline.history.versions import Versions
from warehouse.pipeline.indexes import keeping_indexes
from warehouse.pipeline.loads.identity import Arrival
from warehouse.pipeline.parsed import CachedTables
from warehouse.pipeline.plan import Plan, UnitError, make_plan
from warehouse.pipeline.request import Request
from warehouse.pipeline.steps.base import SHARED, AnyStep, PlanContext, Published
from warehouse.pipeline.summary import Summary
from warehouse.project.load import load_project
from warehouse.project.method_calls import Methods
from warehouse.project.project import Project
from warehouse.state import store


class FilesChanged(Exception):
    """Some files were written to after the plan had taken them for complete."""

    def __init__(self, labels: set[str]) -> None:
        self.labels = labels


def build(database: Path, cache: Cache, request: Request, progress: Progress, summary: Summary) -> None:
    """Fills in `summary`. A unit's failure goes there too; any other is raised."""
    project = _load(cache)
    every_source = [] if request.select or request.only_removes else project.all_sources
    with cache.hashing(pattern for source in every_source for pattern in source.path):
        tables = CachedTables(project, cache)
        declared = graph.steps_of(project, tables)
        with closing(project.settings.session()) as reader, _holding(database, reader, request) as publisher:
            context = _context(reader, database, project, cache, request, publisher, summary)
            context = replace(context, erasing=erasing_for(context, database))
            if context.erasing.subjects or request.erase:
                context = replace(context, request=replace(request, select=()))
                erased = [each for each in what_goes(context, declared) if each.rows]
                summary.erased = [*erased, *purge.around_the_file(database, context)]
            builder = _Builder(database, declared, publisher, progress, summary)
            while True:
                try:
                    plan = builder.carry_out(context)
                    break
                except FilesChanged as changed:
                    context = replace(context, growing={*context.growing, *changed.labels})
            if publisher:
                tables.save()
                _save_cache(cache, project, is_complete=builder.is_complete(plan, request))


def plan_next_run(database: Path, cache: Cache) -> tuple[Plan, missed_runs.Gap | None]:
    """The plan, and what the warehouse lacks of its run log. It takes no lock, and builds no draft."""
    project = _load(cache)
    with closing(project.settings.session()) as reader:
        reader.attach(database)
        context = _context(reader, database, project, cache, Request(dry_run=True), None, Summary())
        declared = graph.steps_of(project, CachedTables(project, cache))
        return make_plan(context, declared), missed_runs.find_gap(database, context.state, cache, declared)


def _load(cache: Cache) -> Project:
    cache.list_declarations()
    return load_project(cache.directory, Methods(registry.FUNCTIONS, registry.options_of), cache.invocation)


@contextmanager
def _holding(database: Path, reader: Session, request: Request) -> Iterator[publish.Publisher | None]:
    if not request.dry_run:
        with publish.publishing(database, reader, request.wait) as publisher:
            Versions(database).restrict()
            yield publisher
        return
    if database.exists():
        reader.attach(database)
    yield None


def _context(
    reader: Session,
    database: Path,
    project: Project,
    cache: Cache,
    request: Request,
    publisher: publish.Publisher | None,
    summary: Summary,
) -> PlanContext:
    state = store.read_state(reader)
    summary.previous_run_id = state.last_run_id or None
    # No number is used twice, though a rollback or a restored backup has taken the file back to an earlier one.
    run_id = max(state.last_run_id, runlog.last_run_id(database), Versions(database).last_run_id) + 1
    file_ids = count(max((load.file_id for load in state.loads), default=0) + 1)
    return PlanContext(
        db=reader,
        project=project,
        request=request,
        state=state,
        cache=cache,
        functions=Functions(reader, state.records, cache, has_file=database.exists(), declared=project.macros),
        arrival=Arrival(run_id, summary.started_at.replace(tzinfo=None), file_ids),
        build_dir=publisher.build_dir if publisher else None,
        droppable=(),
        growing=(),
    )


def _save_cache(cache: Cache, project: Project, *, is_complete: bool) -> None:
    files = [mart.settings.file for mart in project.marts.values() if mart.settings.file]
    cache.save([project.settings.database, *files] if is_complete else None)


class _Builder:
    def __init__(
        self,
        database: Path,
        declared: Sequence[AnyStep],
        publisher: publish.Publisher | None,
        progress: Progress,
        summary: Summary,
    ) -> None:
        self.database, self.declared, self.publisher = database, declared, publisher
        self.progress, self.summary = progress, summary
        self._has_stale_models = False

    def is_complete(self, plan: Plan, request: Request) -> bool:
        """Whether the next run has nothing to do unless a file changes."""
        return not (plan.errors or plan.is_volatile or self._has_stale_models or request.select or request.only_removes)

    def carry_out(self, context: PlanContext) -> Plan:
        """Returns the part of the plan that succeeded."""
        plan, summary = make_plan(context, self.declared), self.summary
        planned = plan.describe()
        if context.erasing.subjects and (plan.errors or len(plan.selected) < len(self.declared)):
            raise next(iter(plan.errors), BusyError("A file is still being written, so the erasure has to wait."))
        accepted_gap = missed_runs.check(self.database, context, self.declared, plan)
        must_publish = (
            bool(accepted_gap or context.erasing.pending) or (context.state.format or store.FORMAT) < store.FORMAT
        )
        while True:
            try:
                notes = self._attempt(context, plan, must_publish=must_publish and not plan.errors)
                break
            except UnitError as failure:  # there is no undoing half a unit, so the others start on a fresh draft
                _require_files_unchanged(plan)
                if context.erasing.subjects:  # which is published for all units or none
                    raise failure.error from None
                summary.steps, summary.files, summary.removed_files, summary.checks = [], [], [], []
                plan = plan.without_unit(failure.unit, failure.error)
        summary.notes += [*accepted_gap, *(note for _, note in plan.notes), *notes]
        summary.errors += plan.errors
        summary.steps = planned if context.request.dry_run else summary.steps
        return plan

    def _attempt(self, context: PlanContext, plan: Plan, *, must_publish: bool) -> list[str]:
        """Returns the notes for the user."""
        if self.publisher is None and context.erasing.pending:
            self.summary.out_of_reach = purge.out_of_reach(context.db, context, self.database)
            return []
        if self.publisher is None:
            return self._rehearse(context, plan) if losses.could_lose(plan, context) else []
        if plan.writes or must_publish:
            return self._build_and_publish(context, plan, self.publisher, must_publish=must_publish)
        if not (checks := tuple(each for each in plan.steps if not each.step.writes)):
            return []
        execution = self._execution(context.db, context, replace(plan, steps=checks), self.progress)
        execution.build()
        execution.summarize(self.summary)
        return execution.notes

    def _build_and_publish(
        self, context: PlanContext, plan: Plan, publisher: publish.Publisher, *, must_publish: bool
    ) -> list[str]:
        publisher.start_draft()
        with _open_draft(context, publisher.draft) as db:
            execution = self._execution(db, context, plan, self.progress)
            with keeping_indexes(execution):
                execution.build()
                losses.guard(execution)
            if context.erasing.pending:
                purge.finish_draft(execution)
            _require_files_unchanged(plan)
            self._has_stale_models = any(record.stale_reason for record in execution.records.values())
            if not (must_publish or execution.has_news):
                execution.summarize(self.summary)
                return execution.notes
            with self.progress.working_on("describing"):
                described = catalog.describe(execution, self.declared)
            with execution.on_publish:
                execution.export()
                execution.summarize(self.summary)
                store.save_records(db, (execution.records | {described.key: described}).values())
                if context.erasing.subjects:
                    self.summary.out_of_reach = purge.out_of_reach(db, context, self.database)
                compacts = bool(context.erasing.subjects) or any(each.compacts for each in execution.results.values())
                with self.progress.working_on("publishing"):
                    self._publish(db, context, publisher, is_partial=bool(plan.errors), compacts=compacts)
        self._prune_versions(context)
        return execution.notes

    def _publish(
        self, db: Session, context: PlanContext, publisher: publish.Publisher, *, is_partial: bool, compacts: bool
    ) -> None:
        settings, arrival, files = context.project.settings, context.arrival, self.summary.files
        store.save_run(
            db,
            store.PublishedRun(arrival.run_id, arrival.at),
            "partly published" if is_partial else "published",
            files_read=len(files),
            loaded=sum(file.loaded for file in files),
            rejected=sum(file.rejected for file in files),
        )
        publisher.finish_draft(db, compacts=compacts)
        if context.erasing.pending:
            purge.purge_beside(self.database, context)
        is_kept = settings.keep_versions and context.state.runs and not context.erasing.pending
        keep_as = Versions(self.database).place_for(context.state.last_run_id) if is_kept else None
        hooks.expect_after_publish(settings, self.database, arrival.run_id)
        publisher.publish(keep_as)
        self.summary.run_id = arrival.run_id

    def _prune_versions(self, context: PlanContext) -> None:
        Versions(self.database).prune(
            context.project.settings.keep_versions,
            ancestors={run.run_id for run in context.state.runs},
            must_pin=lambda version: pinning.holds_more(version, self.database, context.cache),
        )

    def _rehearse(self, context: PlanContext, plan: Plan) -> list[str]:
        """A dry run finds losses as a run does: on a draft. It builds only what holds data, and keeps nothing."""
        with TemporaryDirectory(prefix="lodestar-") as folder:
            draft = Path(shutil.copyfile(self.database, Path(folder) / self.database.name))
            with _open_draft(context, draft) as db:
                steps = tuple(each for each in plan.steps if each.step.holds_data or each.step.unit == SHARED)
                execution = self._execution(db, context, replace(plan, steps=steps), Progress())
                with keeping_indexes(execution):
                    execution.build()
                    execution.notes.clear()
                    losses.guard(execution)
                return execution.notes

    def _execution(self, db: Session, context: PlanContext, plan: Plan, progress: Progress) -> Execution:
        return Execution(db, plan, context, Published(self.database, context.state), progress)


@contextmanager
def _open_draft(context: PlanContext, draft: Path) -> Iterator[Session]:
    with closing(context.project.settings.session(spill=draft.parent / "spill")) as db:
        db.attach(draft, write=True)
        store.prepare(db, context.state)
        yield db


def _require_files_unchanged(plan: Plan) -> None:
    """A file that is still being written explains any failure to read it, so this comes first."""
    read = (each.loads.files[file_id] for each in plan.steps if each.loads for file_id in each.loads.to_read)
    if changed := {file.label for file in read if file.has_changed()}:
        raise FilesChanged(changed)
