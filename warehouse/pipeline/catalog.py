"""Describes the draft from inside: comments, and the catalog's tables in `meta`.

A step is described afresh only when its declaration, its columns or the description of an input has
changed. A table that was merely replaced gets its comments back from the catalog's tables.
"""

from collections.abc import Iterator

import warehouse
from warehouse.engine.render import Name
from warehouse.pipeline.aggregates import AggregateStep
from warehouse.pipeline.dimensions import DimensionStep
from warehouse.pipeline.facts import CalendarStep, FactStep
from warehouse.pipeline.meta import Record
from warehouse.pipeline.models import MacrosStep, ModelStep
from warehouse.pipeline.parsed import digest
from warehouse.pipeline.queries import ReconcileStep, TableStep
from warehouse.pipeline.sources import SourceStep
from warehouse.pipeline.step import Run, Step
from warehouse.project.project import folded
from warehouse.serve.catalog import marts, sources, star, store
from warehouse.serve.catalog.builtin import builtin_entries
from warehouse.serve.catalog.entries import Entry, Known


def describe(run: Run, declared: list[Step]) -> None:
    """Brings the descriptions up to date with what this run has built."""
    known, commented = Known(run.db), store.commented(run.db)
    if missing := not commented.keys() >= {*store.TABLES}:
        store.create(run.db)
        commented |= dict.fromkeys(store.TABLES, False)
    tables = {folded(table): table for table in commented}

    filed: list[store.Filed] = []
    replaced: dict[Name, str] = {}
    for step, record, is_built_as_declared in _built_steps(run, declared):
        outputs = _outputs(record)
        if missing:
            record.memory.pop("described", None)
        if not is_built_as_declared:
            continue
        # Macros cannot say cheaply whether they have a comment, but only a change replaces them.
        bare = {name: kind for name, kind in outputs.items() if not commented.get(name, step.key not in run.changes)}
        replaced |= bare
        if bare or "shape" not in record.memory:
            record.memory["shape"] = digest([known.types(name) for name in outputs if name in commented])
        if (grounds := digest(_grounds(run, step, record))) != record.memory.get("described"):
            record.memory["described"] = grounds
            filed += _filed(run, known, step, outputs, tables)

    if filed or run.before.keys() - run.records.keys():
        store.save(known, filed, {record.name for record in run.records.values()} - {each.step for each in filed})
    replaced |= {each.entry.name: each.object_type for each in filed if each.object_type != "schema"}
    if replaced:
        store.comment(run.db, replaced)


def _built_steps(run: Run, declared: list[Step]) -> Iterator[tuple[Step, Record, bool]]:
    """After `--select` or a failure, some tables are not what the project now declares. Those keep what they had."""
    behind: set[str] = set()
    for step in declared:
        record = run.records.get(step.key)
        if record is None or record.kind != step.kind:
            behind.add(step.key)
        elif step.writes:
            is_behind = record.declaration != step.declaration(run.project) or behind & {*map(folded, step.inputs)}
            if is_behind and step.key not in run.changes:
                behind.add(step.key)
            yield step, record, step.key not in behind


def _outputs(record: Record) -> dict[Name, str]:
    return {Name(*parts): kind for kind, *parts in record.outputs}


def _grounds(run: Run, step: Step, record: Record) -> list[object]:
    """All that a step's description follows from."""
    declared: list[object] = [getattr(step, part, None) for part in ("source", "dimension", "fact", "aggregate")]
    if isinstance(step, TableStep):
        declared = [step.query.text, _about_mart(run, step)]
    elif isinstance(step, ModelStep):
        declared = [step.model.settings, step.model.options]
    elif isinstance(step, MacrosStep):
        declared = [*_mart_entries(run)]
    inputs = [run.records[key].memory.get("described") for key in record.inputs if key in run.records]
    return [warehouse.__version__, step.origin.file, declared, record.outputs, record.memory["shape"], inputs]


def _filed(
    run: Run, known: Known, step: Step, outputs: dict[Name, str], tables: dict[str, Name]
) -> Iterator[store.Filed]:
    shown = {name: kind for name, kind in outputs.items() if name.parts[0] != "meta" or name == step.name}
    entries = {entry.name: entry for entry in _entries(run, known, step, shown, tables)} if shown else {}
    for name in outputs.keys() - entries.keys():
        entries[name] = Entry(name, "internal", f"Kept for building {step.name} again. Not meant to be queried.")
    for name, entry in entries.items():
        known.add(entry)
        kind = outputs.get(name, "schema" if entry.kind == "mart" else "table")
        origin = run.project.marts[name.last].settings.origin if kind == "schema" else step.origin
        yield store.Filed(entry, kind, str(step.name), origin.file or None)


def _entries(run: Run, known: Known, step: Step, outputs: dict[Name, str], tables: dict[str, Name]) -> list[Entry]:
    match step:
        case SourceStep():
            return [sources.source_entry(step.name, step.source)]
        case TableStep():
            return [marts.query_entry(known, step.name, step.query, _about_mart(run, step), tables)]
        case DimensionStep():
            return [star.dimension_entry(known, run.project, step.dimension_name)]
        case FactStep():
            return star.fact_entries(known, run.project, step.fact_name, run.memory(step.name)["columns"])
        case CalendarStep():
            return [star.calendar_entry()]
        case AggregateStep():
            return [marts.aggregate_entry(known, run.project, step.name, step.aggregate)]
        case ModelStep():
            return marts.model_entries(
                known, step.name, step.model, outputs, run.memory(step.name).get("parameters", {}), tables
            )
        case ReconcileStep():
            return [marts.reconciliation_entry(known, step.name, step.mart)]
        case MacrosStep():
            return [*builtin_entries(), *_mart_entries(run)]
    return []


def _about_mart(run: Run, step: Step) -> str | None:
    mart = run.project.marts.get(step.name.parts[0])
    return mart.settings.description if mart else None


def _mart_entries(run: Run) -> list[Entry]:
    """DuckDB has no comments on schemas, so a mart's description is in the catalog alone."""
    built = {schema for record in run.records.values() for _, schema, _ in record.outputs}
    return [
        Entry(Name(name), "mart", mart.settings.description or f"The {mart.kind} mart {name}.")
        for name, mart in run.project.marts.items()
        if name in built
    ]
