"""Carries out a plan on a draft."""

import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import groupby

from warehouse.engine.progress import Progress
from warehouse.engine.session import Session
from warehouse.pipeline.outputs import Outputs, StepOutputs
from warehouse.pipeline.plan import REMOVAL, Plan, PlannedStep, attributed_to, inputs_changed
from warehouse.pipeline.steps.base import AnyStep, BuildContext, Built, Change, PlanContext, Published
from warehouse.pipeline.summary import CheckOutcome, FileSummary, RemovedFile, StepSummary, Summary
from warehouse.project.project import folded
from warehouse.state import store
from warehouse.state.loads import Load, source_label
from warehouse.state.records import MACROS, SOURCE, AnyRecord, Record


class Execution:
    """One attempt at a plan. It alone changes the records and the loads; steps return their part."""

    def __init__(self, db: Session, plan: Plan, context: PlanContext, published: Published, progress: Progress) -> None:
        self.db, self.plan, self.context, self.published, self.progress = db, plan, context, published, progress
        self.records = dict(published.state.records)
        by_source = groupby(published.state.loads, key=lambda load: load.source)
        self.loads: dict[str, Sequence[Load]] = {source: list(loads) for source, loads in by_source}
        self.results: dict[str, Built[object]] = {}
        self.notes: list[str] = []
        self.on_publish = ExitStack()
        self._timings: list[tuple[AnyStep, str, float]] = []
        may_refill = not any(each.is_redefined and each.step.writes for each in plan.steps)
        self._outputs = Outputs(db, self.records, lambda: context.functions.users_macros, may_refill=may_refill)

    @property
    def changed(self) -> set[str]:
        """The steps whose tables have changed."""
        return {key for key, result in self.results.items() if result.change}

    @property
    def has_news(self) -> bool:
        """Whether the draft differs from the published file in more than the outcome of checks."""
        written = {each.step.key for each in self.plan.steps if each.step.writes}
        before = self.published.state
        has_other_loads = {load for loads in self.loads.values() for load in loads} != {*before.loads}
        has_other_records = any(self.records.get(key) != before.records.get(key) for key in written)
        has_stale_export = any(each.step.is_export and each.own_reason for each in self.plan.steps)
        return bool(self.plan.retired) or has_other_loads or has_other_records or has_stale_export

    def build(self) -> None:
        """Runs all steps but the exports."""
        for record in self.plan.retired:  # first, to free their names: their successors read the published file
            self._outputs.drop(record.outputs)
            del self.records[record.key]
        for record in SOURCE.among({record.key: record for record in self.plan.removals}):
            self._exclude_loads(source_label(record.name))
        self._run([each for each in self.plan.steps if not each.step.is_export])
        self._outputs.drop_empty_schemas(self.plan.retired)

    def export(self) -> None:
        self._run([each for each in self.plan.steps if each.step.is_export])

    def summarize(self, summary: Summary) -> None:
        """Rows are counted last, since facts add members to dimensions."""
        summary.steps = [StepSummary(str(record.name), "removal", REMOVAL) for record in self.plan.removals]
        for step, reason, seconds in self._timings:
            rows = self.results[step.key].rows
            rows = self.db.count(step.name) if rows is None and step.has_table else rows
            summary.steps.append(StepSummary(str(step.name), step.kind.name, reason, rows, seconds))
        now = {load.file_id: load for loads in self.loads.values() for load in loads}
        read = {file_id for each in self.plan.steps if each.loads for file_id in each.loads.to_read}
        summary.files = [FileSummary.of(load) for load in now.values() if load.file_id in read]
        summary.histories = [str(self.records[key].name) for key, each in self.results.items() if each.dated_by_run]
        summary.removed_files = [
            RemovedFile(load.source, load.path, load.sha256, is_unloaded=bool(later and later.status == "unloaded"))
            for load in self.published.state.loads
            for later in [now.get(load.file_id)]
            if load.is_observed and not (later and later.is_observed)
        ]
        checks: list[CheckOutcome | None] = [result.check for result in self.results.values()]
        summary.checks = list(filter(None, checks))

    def _run(self, steps: Sequence[PlannedStep]) -> None:
        for planned in steps:
            step, changes = planned.step, self._changes_since_built(planned)
            if not (planned.own_reason or changes):
                continue
            began = time.monotonic()
            with attributed_to(step), self.progress.working_on(str(step.name)):
                self._build_step(planned, changes)
            if step.kind is not MACROS:
                reason = planned.own_reason or inputs_changed([name for name in step.inputs if folded(name) in changes])
                seconds = round(time.monotonic() - began, 3)
                self._timings.append((step, reason, seconds))
                self.progress.say(f"{step.name}: {reason} ({seconds:.2f} s)")

    def _changes_since_built(self, planned: PlannedStep) -> dict[str, Change]:
        changes, before = {}, self.published.state.records
        for key in map(folded, planned.step.inputs):
            seen = planned.previous.inputs.get(key) if planned.previous else None
            if seen != self.records[key].changed_in_run:
                change = (self.results[key].change if key in self.results else None) or Change()
                was_up_to_date = key in before and seen == before[key].changed_in_run
                changes[key] = change if was_up_to_date else replace(change, rebuilt=True)
        return changes

    def _build_step(self, planned: PlannedStep, changes: Mapping[str, Change]) -> None:
        step, previous, shared, notes = planned.step, planned.previous, self.context, list[str]()
        outputs = StepOutputs(self._outputs, step.name, notes.append)
        context = BuildContext(
            db=self.db,
            project=shared.project,
            request=shared.request,
            progress=self.progress,
            functions=shared.functions,
            arrival=shared.arrival,
            published=self.published,
            records=self.records,
            loads=self.loads,
            definition=planned.definition,
            previous=previous,
            is_redefined=planned.is_redefined,
            may_drop=step.key in self.plan.droppable,
            changes=changes,
            load_plan=planned.loads,
            erasing=shared.erasing,
            outputs=outputs,
            notes=notes,
            on_publish=self.on_publish,
        )
        with self.db.scope() as keep:
            built = self.results[step.key] = step.build(context)
            keep += filter(None, (built.change.pending, built.change.moved) if built.change else ())
        self.notes += [*(f"{step.name}: {note}" for note in notes), *filter(None, [built.warning])]
        if step.key in self.records:
            self._outputs.drop(each for each in self.records[step.key].outputs if each.key not in outputs.claimed)
        self.records[step.key] = self._record(planned, built, outputs)
        if planned.loads and built.loads is not None:
            self.loads.pop(source_label((previous or step).name), None)
            self.loads[source_label(step.name)] = built.loads
            store.save_loads(self.db, planned.loads.before, built.loads)
            store.save_rejects(self.db, planned.loads.to_read, built.rejects)

    def _record(self, planned: PlannedStep, built: Built[object], outputs: StepOutputs) -> AnyRecord:
        step, previous = planned.step, planned.previous
        if previous and built.failure:
            return replace(previous, stale_reason=built.failure)
        return Record(
            step.name,
            step.kind.name,
            step.unit,
            planned.definition,
            built.state,
            inputs={key: self.records[key].changed_in_run for key in map(folded, step.inputs)},
            outputs=tuple(outputs.claimed.values()),
            changed_in_run=previous.changed_in_run if previous and not built.change else self.context.arrival.run_id,
        )

    def _exclude_loads(self, source: str) -> None:
        """A source that is declared again finds its unloads, and its files find their places."""
        before, cache = self.loads.get(source, ()), self.context.cache
        readable = (load for load in before if load.status == "loaded" and cache.is_on_disk(load.path, load.sha256))
        after = [
            *(replace(load, status="excluded") for load in readable),
            *(load for load in before if not load.has_rows),
        ]
        self.loads[source] = after
        store.save_loads(self.db, before, after)
