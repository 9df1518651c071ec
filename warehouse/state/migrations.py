"""Reads the state of earlier formats in today's shape. The first run that publishes then stores it so.

Only meta.steps and meta.files differ between formats 1 and 2, so no row of data is rewritten.
"""

import json
from typing import Any, NamedTuple

from warehouse.engine.render import Sql, render
from warehouse.engine.session import Session
from warehouse.errors import UsageError

Json = dict[str, Any]


class StepRow(NamedTuple):
    """A row of meta.steps, with its JSON parsed but not yet typed."""

    name_parts: list[str]
    kind: str
    unit: str
    changed_in_run: int
    stale_because: str | None
    definition: Json
    inputs: dict[str, int]
    outputs: list[Json]
    state: Json


def steps_of_format_1(db: Session) -> list[StepRow]:
    try:
        return [_step(*row) for row in db.rows(Sql("from meta.steps"))]
    except KeyError:
        raise UsageError("A release before 0.2.0 wrote this warehouse. Use `warehouse run` of 0.2.0 once.") from None


def files_of_format_1(db: Session) -> Sql:
    """Format 1 worked the order of loads out from their names each time. Format 2 stores that same order."""
    dimensions = [row.definition["settings"] for row in steps_of_format_1(db) if row.kind == "dimension"]
    dated_by_load = [each for each in dimensions if each.get("history") and not each.get("effective")]
    sources = [name.lower() for dimension in dated_by_load for name in dimension["from_"]]
    return render("state/files_of_format_1", sources_with_history=sources)


def _step(name: str, kind: str, unit: str, changed_in_run: int, stale_because: str | None, *documents: str) -> StepRow:
    declaration, inputs, outputs, memory = map(json.loads, documents)
    kind = "calendar" if name == "core.dim_date" else kind
    parts = next((parts for _, *parts in outputs if ".".join(parts) == name), name.split(".", 1))
    state = _state(kind, declaration, memory, changed_in_run)
    if kind == "dimension":
        state = {"snapshots": _snapshots(parts[1].removeprefix("dim_"), outputs)}
    outputs = [_output(memory, *output) for output in outputs]
    definition = _definition(kind, declaration)
    return StepRow(parts, kind, unit, changed_in_run, stale_because, definition, inputs, outputs, state)


def _definition(kind: str, declaration: Json) -> Json:
    match kind:
        case "source":
            column_order, replaced_time, stored_in_fact, fact_layout = declaration["layout"]
            return {
                "file_format": _without(declaration["format"], "key"),
                "columns": declaration["columns"],
                "column_order": column_order,
                "key": declaration["format"]["key"],
                "stored_in_fact": stored_in_fact,
                "fact_layout": fact_layout,
                "replace_by": "day" if replaced_time else None,
                "replaced_time": replaced_time,
            }
        case "dimension":
            settings = _without(declaration, "refers_to", "timezone")
            return {"settings": settings, **{name: declaration[name] for name in ("key", "refers_to", "timezone")}}
        case "fact":
            layout = declaration["layout"]
            return {**declaration, "layout": _without(layout, "holds_source"), "stores_source": layout["holds_source"]}
        case "aggregate" | "check" | "reconciliation":
            return {"settings": declaration}
    return _without(declaration, "today")


def _state(kind: str, declaration: Json, memory: Json, changed_in_run: int) -> Json:
    match kind:
        case "source":
            cursor = {"since": memory["since"], "checksum": memory["edge"]} if "edge" in memory else None
            return {"learned_formats": memory.get("learned", {}), "cursor": cursor}
        case "transform" | "table":
            return {"today": declaration["today"]}
        case "calendar":
            return {"years": memory["years"]}
        case "fact":
            return {
                "source_columns": memory["columns"],
                "grain": declaration["layout"].get("grain", []),
                "attributes": {column: origin for column, *origin in memory["attributes"]},
                **{name: memory[name] for name in ("time", "hierarchies", "joins")},
            }
        case "aggregate":
            return {**memory["layout"], "rows": memory["rows"]}
        case "model":
            return {
                "tables": {key: {"parts": parts} for key, parts in memory["tables"].items()},
                "fitted_in_run": changed_in_run,
                "environment": {"today": declaration["today"]},
            }
        case "check" | "reconciliation":  # one that would stop a run has passed on what is published
            return {"status": "unknown" if declaration.get("severity") == "warn" else "passed"}
        case "file":
            return dict(zip(("size", "modified_ns"), memory["size_and_time"], strict=True))
    return {}


def _snapshots(dimension: str, outputs: list[list[str]]) -> Json:
    return {
        table.removeprefix("snapshots of ").removesuffix(f" for {dimension}"): {"parts": [schema, table]}
        for _, schema, table in outputs
        if schema == "meta"
    }


def _output(memory: Json, kind: str, schema: str, name: str) -> Json:
    output = {"kind": kind, "name": {"parts": [schema, name]}}
    if not kind.startswith("macro"):
        return output
    return {**output, "signature_and_body": memory["macros"][name], "parameters": memory["parameters"][name]}


def _without(document: Json, *names: str) -> Json:
    return {name: value for name, value in document.items() if name not in names}
