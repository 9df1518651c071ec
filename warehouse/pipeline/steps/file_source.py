"""The source step for files: finds them, and plans their loads."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from warehouse.errors import DataError, listed
from warehouse.pipeline.files import fixed_folder, matches
from warehouse.pipeline.loads.identity import LoadPlanner, LoadRules, OnChange
from warehouse.pipeline.loads.plan import FoundFile, LoadPlan
from warehouse.pipeline.steps.base import Assessment, PlanContext
from warehouse.pipeline.steps.source import SourceStep
from warehouse.project.project import Project
from warehouse.project.sources import FILE_DATE
from warehouse.state.loads import Load, SourceRecord, source_label
from warehouse.state.records import SourceState
from warehouse.state.store import State


class FileSourceStep(SourceStep):
    def resemblance(self, record: SourceRecord, project: Project, state: State) -> int:
        patterns, loads = self.source.path, state.loads_of(source_label(record.name))
        has_same_files = record.state.patterns == patterns or any(matches(patterns, load.path) for load in loads)
        return has_same_files * (1 + (record.definition.columns == self.definition(project).columns))

    def assess(self, context: PlanContext, previous: SourceRecord | None) -> Assessment:
        state = previous.state if previous else SourceState()
        labels = dict.fromkeys([source_label(previous.name) if previous else self.label, self.label])
        before = tuple(load for label in labels for load in context.state.loads_of(label))
        stored = [replace(load, source=self.label) if load.source != self.label else load for load in before]
        found, waiting = self._find(context, stored)
        notes = [f"{label} is still being written, so it waits for the next run." for label in waiting]
        folders = state.folders if context.request.only_removes else self._folders(context, state)
        if waiting and self._needs_any(context, previous, waiting, stored, found):
            return Assessment(notes=notes, is_volatile=True, must_wait=True)
        if not previous and not found and self.key not in context.droppable:
            raise DataError(
                f"No file matches {' or '.join(self.source.path)} in {context.project.directory}.\n"
                f"Put the exports there, or correct the path in {self.source.origin / 'path'}."
            )
        if not (folders or context.request.only_removes):
            notes.append(f"there is no folder {listed(map(fixed_folder, self.source.path))}")

        inherited = [] if previous else self._inherited(context, stored)
        planner = LoadPlanner(self._rules, [*stored, *inherited], state, found, waiting, context.cache)
        plan = replace(self._plan(context, previous, planner), before=before, folders=tuple(folders))
        reason = plan.reason
        if not (reason or context.request.only_removes) and (state.patterns, state.folders) != (
            self.source.path,
            folders,
        ):
            reason = "its path changed" if state.patterns else "the warehouse is migrated"
        return Assessment(reason, bool(waiting), self.with_rereads(context, previous, plan), [*notes, *planner.notes])

    def _plan(self, context: PlanContext, previous: SourceRecord | None, planner: LoadPlanner) -> LoadPlan:
        request = context.request
        if previous and previous.definition.file_order != self.source.file_order:
            planner.reorder()
        if file := request.unload or request.undo_unload:
            named = {load.file_id for load in loads_named(file, context.state.loads, context.project.directory)}
            (planner.unload if request.unload else planner.undo_unload)(named)
        if not request.only_removes or not previous:
            planner.find_changes(context.arrival)
        return planner.plan()

    def _needs_any(
        self,
        context: PlanContext,
        previous: SourceRecord | None,
        waiting: Sequence[str],
        stored: Sequence[Load],
        found: Sequence[FoundFile],
    ) -> bool:
        """Whether it cannot be built without the waiting files: they are its first, or must be read again."""
        if previous is None:
            return not found
        return self.must_reread(context, previous) and any(load.path in waiting for load in stored)

    @property
    def _rules(self) -> LoadRules:
        source = self.source
        date_is_data = any(FILE_DATE in (column.sql or "") for column in source.columns.values())
        is_upserted = bool(self.row_key or source.replace_by)
        on_change: OnChange = source.on_change or ("stop" if self.feeds_facts else "overwrite")
        return LoadRules(
            self.label,
            source.path,
            on_change="overwrite" if on_change == "replace" and self.feeds_history else on_change,
            file_order=source.file_order,
            order_matters=date_is_data or is_upserted or bool(self.dimensions) or self.has_grain,
            repeats_are_safe=not self.counts_repeats,
            date_is_data=date_is_data,
        )

    def _find(self, context: PlanContext, stored: Sequence[Load]) -> tuple[list[FoundFile], list[str]]:
        """The files that can be read, and those that are still being written."""
        cache, known = context.cache, {(load.path, load.sha256) for load in stored}
        stats = {label: stat for pattern in self.source.path for label, stat in cache.files(pattern).items()}
        found, waiting = [], []
        for label, stat in stats.items():
            file = FoundFile(label, cache.directory / label, stat, cache.digest(label, stat))
            is_new = (label, file.sha256) not in known
            is_busy = is_new and (file.has_changed() or os.path.realpath(file.path) in context.open_for_writing)
            if is_busy or label in context.growing:
                waiting.append(label)
            else:
                found.append(file)
        return found, waiting

    def _folders(self, context: PlanContext, state: SourceState) -> list[str]:
        """Those of its `path` that exist. Files get archived, but a folder that is gone may be an unmounted share."""
        named = sorted(set(map(fixed_folder, self.source.path)))
        present = [folder for folder in named if (context.project.directory / folder).is_dir()]
        is_mistyped = not present and state.patterns not in (None, self.source.path)
        if gone := [folder for folder in named if folder not in present and (is_mistyped or folder in state.folders)]:
            raise DataError(
                f"{self.name}: its folder is gone: {listed(gone)}\nMount or create it (it may stay empty), "
                f"or correct the path in {self.source.origin / 'path'}."
            )
        return present

    def _inherited(self, context: PlanContext, own: Sequence[Load]) -> list[Load]:
        """A new source takes over what other sources knew of its files: their unloads, and their order."""
        others = [load for load in context.state.loads if load.source != self.label]
        taken = {(load.path, load.sha256) for load in own}
        in_use = {load.sha256 for load in others if load.has_rows}
        markers = {
            (load.path, load.sha256): load
            for load in others
            if not load.has_rows and load.sha256 not in in_use and matches(self.source.path, load.path)
        }
        return [
            replace(load, source=self.label, file_id=next(context.arrival.file_ids), replaced_by=None)
            for identity, load in markers.items()
            if identity not in taken
        ]


def loads_named(file: str, loads: Iterable[Load], directory: Path) -> list[Load]:
    """The loads of a file that a user names: from here, from the project, or by its name alone."""
    wanted = {Path(file).resolve(), (directory / file).resolve()}
    name = Path(file).name
    named = [load for load in loads if load.path.rpartition("/")[2] == name and load.status != "excluded"]
    exact = [load for load in named if (directory / load.path).resolve() in wanted]
    return exact or (named if name == file and len({load.path for load in named}) == 1 else [])
