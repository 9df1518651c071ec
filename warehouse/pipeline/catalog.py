"""Describes the draft from inside: comments, and the catalog's tables.

A step is described anew only when its declaration, its columns or the description of an input has changed.
A table that was merely replaced gets its comments back from the catalog's tables.
"""

from collections.abc import Iterator, Sequence

import warehouse
from warehouse.engine.render import Name
from warehouse.pipeline.cache import fingerprint
from warehouse.pipeline.execute import Execution
from warehouse.pipeline.steps.aggregate import AggregateStep
from warehouse.pipeline.steps.ancestors import AncestorsStep
from warehouse.pipeline.steps.base import SHARED, AnyStep
from warehouse.pipeline.steps.calendar import CalendarStep
from warehouse.pipeline.steps.check import ReconcileStep
from warehouse.pipeline.steps.dimension import DimensionStep
from warehouse.pipeline.steps.fact import FactStep
from warehouse.pipeline.steps.history import HistoryStep
from warehouse.pipeline.steps.macros import DeclaredMacroStep, MacrosStep
from warehouse.pipeline.steps.model import ModelStep
from warehouse.pipeline.steps.query import QueryStep
from warehouse.pipeline.steps.source import SourceStep
from warehouse.project.macros import macros_called
from warehouse.project.project import folded
from warehouse.project.reads import DeclaredTables, scope_of
from warehouse.serve.catalog import marts, sources, star
from warehouse.serve.catalog.builtin import builtin_entries
from warehouse.state import catalog
from warehouse.state.entries import Entry, Known
from warehouse.state.records import CATALOG, AnyRecord, CatalogState, Empty, Fingerprints, Record


def describe(execution: Execution, declared: Sequence[AnyStep]) -> Record[Empty, CatalogState]:
    """Brings the descriptions up to date with what a run has built, and returns the catalog's own record."""
    return _Describer(execution).describe(declared)


class _Describer:
    def __init__(self, execution: Execution) -> None:
        self.execution, self.db, self.records = execution, execution.db, execution.records
        self.project, self.known = execution.context.project, Known(execution.db)
        self.commented = catalog.commented(self.db)
        previous = CATALOG.find(self.records, catalog.OBJECTS)
        self.described = dict(previous.state.described) if previous else {}
        if not self.commented.keys() >= {*catalog.TABLES}:
            catalog.create(self.db)
            self.commented |= dict.fromkeys(catalog.TABLES, False)
            self.described = {}
        self.tables = {folded(table): table for table in self.commented}

    def describe(self, declared: Sequence[AnyStep]) -> Record[Empty, CatalogState]:
        changed = self.execution.changed
        listings: list[catalog.Listing] = []
        to_comment: dict[Name, str] = {}
        for step, record in self._built_as_declared(declared):
            outputs: dict[Name, str] = {output.name: output.kind for output in record.outputs}
            # Macros cannot say cheaply whether they have a comment, but only a change replaces them.
            bare = {
                name: kind for name, kind in outputs.items() if not self.commented.get(name, step.key not in changed)
            }
            to_comment |= bare
            earlier = self.described.get(step.key)
            if earlier and not bare:
                columns = earlier.columns
            else:
                columns = fingerprint([self.known.types(name) for name in outputs if name in self.commented])
            self.described[step.key] = Fingerprints(
                columns, fingerprint(self._fingerprint_inputs(step, record, columns))
            )
            if self.described[step.key] != earlier:
                listings += self._listings(step, record, outputs)

        if listings or self.execution.plan.retired:
            unchanged = {str(record.name) for record in self.records.values()} - {each.step for each in listings}
            catalog.save(self.known, listings, unchanged)
        to_comment |= {each.entry.name: each.object_type for each in listings if each.object_type != "schema"}
        if to_comment:
            catalog.comment(self.db, to_comment)
        state = CatalogState({key: each for key, each in self.described.items() if key in self.records})
        return Record(catalog.OBJECTS, CATALOG.name, SHARED, Empty(), state)

    def _built_as_declared(self, declared: Sequence[AnyStep]) -> Iterator[tuple[AnyStep, AnyRecord]]:
        """After `--select` or a failure, some tables are not what the project now declares. They keep what they had."""
        behind: set[str] = set()
        changed = self.execution.changed
        for step in (step for step in declared if step.writes):
            record = step.kind.find(self.records, step.name)
            is_outdated = (
                not record or record.definition != step.definition(self.project) or behind & {*map(folded, step.inputs)}
            )
            if record and (not is_outdated or step.key in changed):
                yield step, record
            else:
                behind.add(step.key)

    def _fingerprint_inputs(self, step: AnyStep, record: AnyRecord, columns: str) -> list[object]:
        """All that a step's description follows from."""
        declared: list[object] = [
            getattr(step, part, None) for part in ("source", "dimension", "fact", "aggregate", "row_key")
        ]
        if isinstance(step, QueryStep):
            declared = [step.query.text, self._about_mart(step)]
        elif isinstance(step, ModelStep):
            declared = [step.model.settings, step.model.options]
        elif isinstance(step, DeclaredMacroStep):
            declared = [step.macro.description]
        elif isinstance(step, MacrosStep):
            declared = [*self._mart_entries()]
        outputs = [(output.kind, output.name, output.parameters) for output in record.outputs]
        inputs = [self.described.get(key) for key in record.inputs]
        return [warehouse.__version__, step.origin.file, declared, outputs, columns, inputs]

    def _listings(self, step: AnyStep, record: AnyRecord, outputs: dict[Name, str]) -> Iterator[catalog.Listing]:
        shown = {name: kind for name, kind in outputs.items() if name.parts[0] != "meta" or name == step.name}
        entries = {entry.name: entry for entry in self._entries(step, record, shown)} if shown else {}
        for name in outputs.keys() - entries.keys():
            entries[name] = Entry(name, "internal", f"Kept for building {step.name} again. Not meant to be queried.")
        for name, entry in entries.items():
            if entry.kind == "macro" and name not in outputs:  # a user's macro has that name
                continue
            self.known.add(entry)
            kind = outputs.get(name, "schema" if entry.kind == "mart" else "table")
            origin = self.project.marts[name.last].settings.origin if kind == "schema" else step.origin
            yield catalog.Listing(entry, kind, str(step.name), origin.file or None)

    def _entries(self, step: AnyStep, record: AnyRecord, outputs: dict[Name, str]) -> list[Entry]:
        known, project = self.known, self.project
        match step:
            case SourceStep():
                return [sources.source_entry(step.name, step.source)]
            case QueryStep():
                return [self._query_entry(step)]
            case DimensionStep():
                return [star.dimension_entry(known, project, step.dimension_name)]
            case FactStep():
                return star.fact_entries(known, project, step.fact_name, self.records)
            case CalendarStep():
                return [star.calendar_entry()]
            case AncestorsStep():
                return [star.ancestors_entry(known, step.name, step.dimension_name, record.state.columns)]
            case HistoryStep():
                return [marts.history_entry(known, step.name, step.inputs[0], step.row_key)]
            case DeclaredMacroStep():
                about = step.macro.description or f"A macro from {step.origin.file}."
                return [Entry(step.name, "project macro", about, parameters=step.macro.parameters)]
            case AggregateStep():
                return [marts.aggregate_entry(known, project, step.name, step.aggregate)]
            case ModelStep():
                parameters = {output.name.last: output.parameters or [] for output in record.outputs}
                return marts.model_entries(known, step.name, step.model, outputs, parameters, self.tables)
            case ReconcileStep():
                return [marts.reconciliation_entry(known, step.name, step.mart)]
            case MacrosStep():
                return [*builtin_entries(), *self._mart_entries()]
        return []

    def _query_entry(self, step: QueryStep[object]) -> Entry:
        entry = marts.query_entry(
            self.known, step.name, step.query, self._about_mart(step), self.tables, step.settings.view
        )
        macros = macros_called(step.query.plain_text, self.project.macros)
        if not any(macro.returns_table or macro.name in step.inputs for macro in macros):
            return entry
        read = DeclaredTables(self.project).named_in(step.query, scope_of(self.project, step.name))
        return marts.through_macros(entry, self.project, read)

    def _about_mart(self, step: AnyStep) -> str | None:
        mart = self.project.marts.get(step.name.parts[0])
        return mart.settings.description if mart else None

    def _mart_entries(self) -> list[Entry]:
        """DuckDB has no comments on schemas, so a mart's description is in the catalog alone."""
        built = {output.name.parts[0] for record in self.records.values() for output in record.outputs}
        return [
            Entry(Name(name), "mart", mart.settings.description or f"The {mart.kind} mart {name}.")
            for name, mart in self.project.marts.items()
            if name in built
        ]
