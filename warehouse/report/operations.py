"""The sections on how the warehouse is kept: its runs, checks and rejects."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from warehouse.engine.render import Sql, compose, render
from warehouse.engine.session import Session
from warehouse.pipeline import meta
from warehouse.pipeline.meta import Record
from warehouse.report import frames
from warehouse.report.blocks import Block, Chart, Message, Table
from warehouse.report.diagrams import table_of
from warehouse.report.frames import Frame

Log = Sequence[Mapping[str, Any]]  # entries of the run log, oldest first

LAST_RUNS = 200
DEMANDS = ("not_null", "unique", "accepted_values", "range", "freshness", "sql", "measure")


def runs(db: Session, log: Log, room: int) -> Iterator[Block]:
    if log:
        frame = Frame.of(
            [_run_row(run) for run in reversed(log)],
            started="text",
            status="status",
            seconds="number",
            files="count",
            loaded="count",
            rejected="count",
            message="text",
        )
        note = f"The last {LAST_RUNS} runs." if len(log) == LAST_RUNS else ""
        charts = [Chart("runs", "Duration of each run", note=note, half=True)] if log[1:] else []
        if built := next((run for run in reversed(log) if run["run_id"] and run["steps"]), None):
            timed = sorted(([step["name"], step["seconds"]] for step in built["steps"]), key=lambda row: -row[1])
            steps = {"rows": Frame.of(timed[:8], step="text", seconds="number")}
            title = "Slowest steps of the last build"
            charts.append(Chart("bars", title, steps, {"label": "step", "value": "seconds"}, half=bool(charts)))
        yield Table("History", frame, charts=charts)
    elif meta.is_present(db):
        yield Message("There is no run log beside the file, so only the runs that published are known.")
        yield Table("History", _first(db, compose("from {} order by run_id desc", meta.RUNS), LAST_RUNS))
    if meta.is_present(db):
        yield Table("Sources", frames.whole(db, render("report/sources")))
        yield Table("Files", _first(db, render("report/files"), room // 4), folded=True)


def checks(db: Session, records: Mapping[str, Record], log: Log) -> Frame:
    """A row per declared check and reconciliation, with how it last went."""
    rows = []
    for record in records.values():
        if record.kind in ("check", "reconciliation"):
            said = record.declaration
            demands = "; ".join(f"{key}: {spelled(said[key])}" for key in DEMANDS if said.get(key))
            outcome = _check_outcome(record, log) if record.kind == "check" else _agreement(db, record)
            rows.append([table_of(record).last, outcome[0], said.get("from_"), demands, outcome[1]])
    rows.sort(key=lambda row: row[1] == "passed")
    return Frame.of(rows, check="text", status="status", table="text", demands="text", message="text")


def quality(db: Session, outcomes: Frame, log: Log, room: int) -> Iterator[Block]:
    yield Table("Checks", outcomes) if outcomes.rows else Message("The published file has no declared checks.")
    if log and (rejects := log[-1]["rejects"]):
        kinds = {"file": "text", "line": "integer", "column_name": "text", "value": "text", "reason": "text"}
        frame = Frame.of([[reject[key] for key in kinds] for reject in rejects[: room // 4]], **kinds)
        yield Table("Rows that stopped the last run", frames.out_of(frame, log[-1]["rejected"]))
    if meta.is_present(db) and db.count(meta.REJECTS):
        yield Table("Rejects, by reason", _first(db, render("report/reject_reasons"), room // 4))
        rows = compose("select * exclude (file_id) from {} order by file_id desc, line", meta.REJECTS)
        yield Table("Rejected rows", _first(db, rows, room // 4))
    elif meta.is_present(db):
        yield Message("No row of the loaded files was rejected.", "good")


def spelled(value: object) -> str:
    """A setting, much as YAML has it."""
    if isinstance(value, dict):
        return ", ".join(
            f"{key} {f'({spelled(each)})' if isinstance(each, dict | list) else each}" for key, each in value.items()
        )
    if isinstance(value, list):
        return ", ".join(map(spelled, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _first(db: Session, query: Sql, limit: int) -> Frame:
    return frames.first(db, db.view("listing", query), limit)


def _run_row(run: Mapping[str, Any]) -> list[object]:
    files = run["files"]
    return [
        run["started_at"][:19].replace("T", " "),
        run["status"],
        float(run["seconds"]),
        len(files),
        sum(file["loaded"] for file in files),
        sum(file["rejected"] for file in files) + run["rejected"],
        "\n".join(run["errors"] or [note for note in run["notes"] if note.startswith("Warning")]) or None,
    ]


def _check_outcome(record: Record, log: Log) -> tuple[str, str | None]:
    """The log tells of failures. A check that would stop a run has passed on whatever is published."""
    schema, name = table_of(record).parts
    schema = schema.removeprefix("check on ")
    folder = "etl" if schema == "core" else rf"marts.{re.escape(schema)}"
    failure = re.compile(rf"Check {re.escape(name)} failed \({folder}[/\\].*?\): (.*)", re.DOTALL)

    def said(messages: list[str]) -> str | None:
        return next((found[1] for found in map(failure.search, messages) if found), None)

    if log and (error := said(log[-1]["errors"])):  # an earlier run's failure was on rows that are gone
        return "failed", error
    for run in reversed(log):
        if run["run_id"] and (warning := said(run["notes"])):
            return "warning", warning
        if run["run_id"] and any(step["name"] == record.name for step in run["steps"]):
            return "passed", None
    if record.declaration.get("severity") == "warn":
        return "unknown", "It only warns, and its last run is not in the log."
    return "passed", None


def _agreement(db: Session, record: Record) -> tuple[str, str | None]:
    query = compose("select count(*) filter (not agrees), count(*) from {}", table_of(record))
    [(differing, groups)] = db.rows(query)
    return ("warning", f"{differing:,} of {groups:,} groups differ from the core.") if differing else ("passed", None)
