"""Makes the plan of a run from the declared steps and the warehouse's state. It changes nothing in the warehouse."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from warehouse.engine.session import translate_sql_errors
from warehouse.errors import WarehouseError, suggest
from warehouse.pipeline import selection
from warehouse.pipeline.loads.plan import LoadPlan
from warehouse.pipeline.request import MistakenRequest
from warehouse.pipeline.steps.base import SHARED, AnyStep, Assessment, PlanContext
from warehouse.pipeline.steps.file_source import loads_named
from warehouse.pipeline.summary import StepSummary
from warehouse.project.project import folded
from warehouse.state.records import CATALOG, MACROS, AnyRecord

REMOVAL = "it is no longer declared"


class UnitError(Exception):
    """An error that fails one unit, and lets the others go on."""

    def __init__(self, unit: str, error: WarehouseError) -> None:
        self.unit, self.error = unit, error


@dataclass(frozen=True)
class PlannedStep:
    step: AnyStep
    definition: Any
    previous: AnyRecord | None  # under its old name, if it was renamed
    is_redefined: bool
    own_reason: str | None  # without one, it is skipped if its inputs turn out unchanged
    reason: str
    loads: LoadPlan | None


@dataclass(frozen=True)
class Plan:
    selected: tuple[AnyStep, ...]  # all that the run covers, up to date or not
    steps: tuple[PlannedStep, ...]  # those to build, in order
    removals: tuple[AnyRecord, ...]  # of steps that are no longer declared
    droppable: frozenset[str]  # the steps that `--unreadable drop` applies to
    is_volatile: bool  # whether the next run may have work although no file changes
    notes: tuple[tuple[str, str], ...] = ()  # each with its unit
    errors: tuple[WarehouseError, ...] = ()  # of the units that were taken out

    @property
    def writes(self) -> bool:
        """Whether there is something to publish. After a failure, the shared macros alone are not worth it."""
        units = [each.step.unit for each in self.steps if each.step.writes] + [each.unit for each in self.removals]
        return any(unit != SHARED or not (self.errors or self.is_waiting) for unit in units)

    @property
    def is_waiting(self) -> bool:
        return all(step.unit == SHARED for step in self.selected)

    @property
    def retired(self) -> list[AnyRecord]:
        """The records that go: those of removed steps, and the old ones of renamed steps."""
        renamed = (each.previous for each in self.steps if each.previous and each.previous.key != each.step.key)
        return [*self.removals, *renamed]

    def without_unit(self, unit: str, error: WarehouseError | None = None) -> "Plan":
        """The part that can go on when a unit fails or has to wait."""
        if unit == SHARED and error:
            raise error
        failed = {step.key for step in self.selected if step.unit == unit}
        kept = tuple(step for step in self.selected if failed.isdisjoint([step.key, *map(folded, step.inputs)]))
        keys = {step.key for step in kept}
        return replace(
            self,
            selected=kept,
            steps=tuple(each for each in self.steps if each.step.key in keys),
            removals=tuple(each for each in self.removals if each.unit != unit),
            notes=tuple(note for note in self.notes if note[0] != unit or not error),
            errors=(*self.errors, *filter(None, [error])),
        )

    def describe(self) -> list[StepSummary]:
        removals = [StepSummary(str(record.name), "removal", REMOVAL) for record in self.removals]
        shown = (each for each in self.steps if each.step.kind is not MACROS)
        return [*removals, *(StepSummary(str(each.step.name), each.step.kind.name, each.reason) for each in shown)]


def make_plan(context: PlanContext, declared: Sequence[AnyStep]) -> Plan:
    _check_named_file(context)
    request, records = context.request, context.state.records
    previous = {step.key: record for step in declared if (record := step.kind.find(records, step.name))}
    undeclared = [record for key, record in records.items() if key not in previous and record.kind != CATALOG.name]
    previous |= _renames(context, [step for step in declared if step.key not in previous], undeclared)
    taken_over = {record.key for record in previous.values()}
    removals = [record for record in undeclared if record.key not in taken_over]

    named = chosen = {each.key for each in (*declared, *removals)}  # type: ignore[attr-defined]
    if request.select:
        named = selection.keys_named([*declared, *removals], request.select)
        chosen = selection.keys_needed(declared, removals, named)
    context = replace(context, droppable=frozenset(named if request.unreadable == "drop" else ()))
    selected = tuple(step for step in declared if step.key in chosen)

    planned: dict[str, PlannedStep] = {}
    left_out: dict[str, WarehouseError | None] = {}
    notes, is_volatile = [], False
    for step in (step for step in selected if step.unit not in left_out):
        try:
            with attributed_to(step):
                assessment = step.assess(context, previous.get(step.key))
        except UnitError as failure:
            left_out[step.unit] = failure.error
            continue
        notes += [(step.unit, f"{step.name}: {note}") for note in assessment.notes]
        is_volatile |= assessment.is_volatile
        if assessment.must_wait:
            left_out[step.unit] = None
        elif each := _plan_step(context, step, previous.get(step.key), assessment, planned):
            planned[step.key] = each

    removed = tuple(record for record in removals if record.key in chosen)
    plan = Plan(selected, tuple(planned.values()), removed, frozenset(context.droppable), is_volatile, tuple(notes))
    for unit, error in left_out.items():
        plan = plan.without_unit(unit, error)
    return plan


def inputs_changed(names: Sequence[object]) -> str:
    return f"{', '.join(map(str, names[:3]))}{' and more' if names[3:] else ''} changed"


@contextmanager
def attributed_to(step: AnyStep) -> Iterator[None]:
    """Says which step an error is in, and fails that step's unit."""
    try:
        with (
            step.origin.locate_errors(),
            translate_sql_errors(f"{step.name} ({step.origin})" if step.origin.file else str(step.name)),
        ):
            yield
    except WarehouseError as error:
        raise UnitError(step.unit, error) from error


def _plan_step(
    context: PlanContext, step: AnyStep, previous: AnyRecord | None, assessment: Assessment, planned: Collection[str]
) -> PlannedStep | None:
    definition, records = step.definition(context.project), context.state.records
    if previous is None:
        redefinition = "it is new"
    elif previous.key != step.key:
        redefinition = f"it was renamed from {previous.name}"
    elif context.request.full_refresh:
        redefinition = "full refresh"
    else:
        redefinition = "its declaration changed" if previous.definition != definition else ""

    is_scrubbed = context.erasing.pending and step.is_scrubbed(context)
    own_reason = redefinition or assessment.stale_reason or ("a member is erased" if is_scrubbed else None)
    seen = previous.inputs if previous else {}
    versions = {folded(name): records[folded(name)].changed_in_run for name in step.inputs if folded(name) in records}
    changed = [
        name for name in step.inputs if folded(name) in planned or seen.get(folded(name)) != versions.get(folded(name))
    ]
    if not own_reason and seen.keys() - {*map(folded, step.inputs)}:
        own_reason = "what it reads has changed"
    if not own_reason and previous and previous.stale_reason:
        own_reason = "it failed last time"
    if not (own_reason or changed):
        return None
    reason = own_reason or inputs_changed(changed)
    return PlannedStep(step, definition, previous, bool(redefinition), own_reason, reason, assessment.loads)


def _renames(context: PlanContext, new: Sequence[AnyStep], undeclared: Sequence[AnyRecord]) -> Mapping[str, AnyRecord]:
    """For each new step that is an old one under another name, the old one's record."""
    pairs = [
        (score, step, record)
        for record in undeclared
        for step in new
        if step.kind.name == record.kind and (score := step.resemblance(record, context.project, context.state))
    ]
    renames: dict[str, AnyRecord] = {}
    for _, step, record in sorted(pairs, key=lambda pair: -pair[0]):
        if step.key not in renames and all(record is not each for each in renames.values()):
            renames[step.key] = record
    return renames


def _check_named_file(context: PlanContext) -> None:
    request, stored = context.request, context.state.loads
    if not (file := request.unload or request.undo_unload):
        return
    if not (loads := loads_named(file, stored, context.project.directory)):
        paths = (load.path for load in stored if load.status != "excluded")
        raise MistakenRequest(f"No loaded file is called {file}. {suggest(file, paths)}")
    unloaded = [load for load in loads if load.status == "unloaded"]
    if request.unload and all(load.status != "loaded" for load in loads):
        raise MistakenRequest(f"{loads[0].path} is unloaded already. Add --undo to load it again.")
    if request.undo_unload and not unloaded:
        raise MistakenRequest(f"{loads[0].path} is loaded, so there is nothing to undo.")
    if request.undo_unload and not any(context.cache.is_on_disk(load.path, load.sha256) for load in unloaded):
        raise MistakenRequest(f"{loads[0].path} is gone or has changed. Put it back, or use `warehouse rollback`.")
