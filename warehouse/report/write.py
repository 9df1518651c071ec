"""Gathers the sections of a report, or of one plot, and writes the page."""

import datetime as dt
import inspect
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from warehouse.engine import parse
from warehouse.engine.render import Name
from warehouse.engine.session import Session, translate_sql_errors
from warehouse.errors import DataError, WarehouseError
from warehouse.mining import registry, udfs
from warehouse.pipeline import adhoc
from warehouse.pipeline.history import runlog
from warehouse.report import diagrams, operations
from warehouse.report.blocks import Block, KeyMetrics, Message, Section
from warehouse.report.charts import model_blocks
from warehouse.report.frames import Frame
from warehouse.report.model import Model
from warehouse.report.page import page
from warehouse.serve.files import replacing
from warehouse.state import store
from warehouse.state.records import FACT, MODEL, ModelDefinition, ModelState, Record, Records

MAX_PAGE_BYTES = 10_000_000
MAX_ROWS = 4000  # for one table or chart, unless the page gets too large
MIN_ROWS = 20
HIDDEN_SIDES = {"items", "pairs", "popularity"}  # of rules: for BI tools and `recommend`, and large


def write_report(db: Session, database: Path, path: Path) -> None:
    """Draws a warehouse, from the published file and the run log alone."""
    records, log = store.read_records(db), runlog.latest(database, operations.LAST_RUNS)
    title = database.parent.name if database.stem == "warehouse" else database.stem
    _write(db, path, title, lambda max_rows: list(_sections(db, records, log, max_rows)))


def write_plot(db: Session, mined: adhoc.Mined, path: Path) -> None:
    """Draws one result."""
    options = mined.options.model_dump(mode="json")
    with db.scope():
        main = db.step("plotted", mined.result.main)
        sides = {
            key: db.step("plotted_side", mined.query(key)) for key in mined.result.sides if key not in HIDDEN_SIDES
        }

        def sections(max_rows: int) -> list[Section]:
            model = Model(db, mined.method, options, main, sides, lambda: mined.source, max_rows)
            notes = [Message("\n".join(mined.result.notes))] if mined.result.notes else []
            return [_model_section("result", mined.method, mined.method, options, [*notes, *model_blocks(model)])]

        _write(db, path, mined.method, sections)


def _write(db: Session, path: Path, title: str, sections: Callable[[int], list[Section]]) -> None:
    """Lowers the row limit until the page is under its size limit."""
    max_rows = MAX_ROWS
    while max_rows >= MIN_ROWS:
        with db.scope():
            html = page(title, dt.datetime.now(dt.UTC), sections(max_rows)).encode()
        if len(html) < MAX_PAGE_BYTES:
            with replacing(path) as draft:
                draft.write_bytes(html)
            return
        max_rows //= 3
    raise DataError("The page would be over 10 MB even with a few rows a table. Draw single models with `mine --plot`.")


def _sections(db: Session, records: Records, log: operations.Log, max_rows: int) -> Iterator[Section]:
    models = sorted(
        (key for key, record in records.items() if record.kind == "model"), key=lambda key: key.split(".")[0]
    )
    anchors = {key: "-".join(key.split()) for key in models}
    outcomes = operations.checks(db, records, log)
    yield Section("overview", "Overview", list(_overview(db, records, log, outcomes)))
    if star := diagrams.star(db, records):
        yield Section("star", "Star schema", [star], "The facts of the core, and the dimensions that describe them.")
    if (lineage := diagrams.lineage(db, records, anchors)).columns:
        yield Section("lineage", "Lineage", [lineage], "What is built from what. Point at a table to follow it.")
    yield Section("runs", "Runs", list(operations.runs(db, log, max_rows)), "Times are in UTC.")
    yield Section("checks", "Checks and rejects", list(operations.quality(db, outcomes, log, max_rows)))
    for key in models:
        yield _stored_model(db, records[key], anchors[key], max_rows)


def _overview(db: Session, records: Records, log: operations.Log, checks: Frame) -> Iterator[Block]:
    if log and log[-1].errors:
        outcome = "published only in part" if log[-1].run_id else "failed, and published nothing"
        yield Message("\n".join([f"The last run {outcome}.", *log[-1].errors]), "bad")
    if stale := [str(record.name) for record in records.values() if record.stale_reason]:
        yield Message(f"Stale, as their last build failed: {', '.join(stale)}.", "warn")
    if records:
        facts = [fact.name for fact in FACT.among(records)]
        loads = [load for load in store.read_loads(db) if load.status == "loaded"]
        passed = sum(check["status"] == "passed" for check in checks.records())
        yield KeyMetrics(
            {
                "Fact rows": sum(map(db.count, facts)) if facts else None,
                "Files loaded": len(loads),
                "Rows rejected": sum(load.rows_rejected for load in loads),
                "Checks passed": f"{passed} of {checks.total}" if checks.total else None,
                "Models": len(MODEL.among(records)),
            }
        )


def _stored_model(db: Session, record: Record[ModelDefinition, ModelState], anchor: str, max_rows: int) -> Section:
    table, method, options = record.name, record.definition.method, record.definition.options
    sides = {
        key: name for key, name in record.state.tables.items() if name.parts[0] != "meta" and key not in HIDDEN_SIDES
    }

    def source() -> Name:
        udfs.register_for(db, f"{record.definition.sql} {options['where']}")
        return db.view("input", parse.select(record.definition.sql))

    blocks: list[Block] = []
    if record.stale_reason:
        blocks.append(Message(f"This is an earlier result, as the last build failed.\n{record.stale_reason}", "warn"))
    try:
        with translate_sql_errors(), db.within(table.parts[0]):
            # A stale model's input is no longer what it was mined from.
            blocks += model_blocks(
                Model(db, method, options, table, sides, None if record.stale_reason else source, max_rows)
            )
    except WarehouseError as error:  # such as a table that somebody dropped: the other models are still worth seeing
        blocks.append(Message(f"It cannot be drawn. {error}", "bad"))
    return _model_section(anchor, str(record.name), method, options, blocks)


def _model_section(anchor: str, title: str, method: str, options: Mapping[str, Any], blocks: list[Block]) -> Section:
    declared = registry.method(method)
    defaults = declared.options.model_construct().model_dump(mode="json", warnings=False)
    chosen = {
        key.rstrip("_"): operations.format_setting(value)
        for key, value in options.items()
        if value != defaults.get(key)
    }
    about = inspect.cleandoc(declared.function.__doc__ or "").split("\n\n")[0]
    return Section(anchor, title, blocks, about, method, chosen)
