"""The `meta` schema: what was loaded when, and what each table was built from."""

import datetime as dt
import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

import warehouse
from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import UsageError
from warehouse.pipeline.summary import Summary

FORMAT = 1
FILES, REJECTS, RUNS, STEPS = (Name("meta", table) for table in ("files", "rejects", "runs", "steps"))


@dataclass
class Record:
    """A row of meta.steps."""

    name: str
    kind: str
    unit: str
    changed_in_run: int = 0
    stale_because: str | None = None
    declaration: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, int] = field(default_factory=dict)  # the `changed_in_run` of each, when this was built
    outputs: list[list[str]] = field(default_factory=list)  # each a kind of object, a schema and a name
    memory: dict[str, Any] = field(default_factory=dict)  # whatever the step wants back next time


@dataclass(eq=False)
class Load:
    """A row of meta.files."""

    file_id: int
    source: str
    path: str
    file_date: dt.date | None
    size: int
    sha256: str
    run_id: int = 0
    loaded_at: dt.datetime | None = None
    status: str = "loaded"  # or overwritten, or unloaded
    rows_read: int = 0
    rows_loaded: int = 0
    rows_collapsed: int = 0
    rows_rejected: int = 0
    missing_columns: list[str] = field(default_factory=list)

    @property
    def rank(self) -> tuple[dt.date, str]:
        return self.file_date or dt.date.min, self.path


def is_present(db: Session) -> bool:
    """Whether the attached file is a warehouse yet. Raises if a later release wrote it."""
    if not db.exists(Name("meta", "format")):
        return False
    if (version := db.value(Sql("select version from meta.format"))) != FORMAT:
        raise UsageError(f"The warehouse has format {version}, and this release knows {FORMAT}. Upgrade Lodestar.")
    return True


def create(db: Session) -> None:
    db.run(Sql("create schema if not exists meta"))
    db.run(compose("create table meta.format as select {} as version", FORMAT))
    for table in (FILES, REJECTS, RUNS, STEPS):
        db.run(render(f"pipeline/meta/{table.last}"))


def records(db: Session) -> dict[str, Record]:
    rows = db.rows(compose("from {}", STEPS)) if is_present(db) else []
    return {row[0].lower(): Record(*row[:5], *map(json.loads, row[5:])) for row in rows}


def save_records(db: Session, all_records: Iterable[Record]) -> None:
    db.run(compose("delete from {}", STEPS))
    rows = (list(vars(record).values()) for record in all_records)
    db.insert(STEPS, [(*row[:5], *map(json.dumps, row[5:])) for row in rows])


def loads(db: Session) -> list[Load]:
    return [Load(*row) for row in db.rows(compose("from {} order by file_id", FILES))] if is_present(db) else []


def save_loads(db: Session, changed: Collection[Load]) -> None:
    forget(db, FILES, [load.file_id for load in changed])
    db.insert(FILES, [tuple(vars(load).values()) for load in changed])


def forget(db: Session, table: Name, files: Collection[int]) -> None:
    """Deletes what meta.files or meta.rejects says of some loads."""
    if files:
        db.run(compose("delete from {} where file_id in ({})", table, files))


def begin_run(db: Session, started_at: dt.datetime) -> int:
    run_id = int(db.value(compose("select coalesce(max(run_id), 0) + 1 from {}", RUNS)))
    db.insert(RUNS, [(run_id, started_at, None, None, 0, 0, 0, warehouse.__version__)])
    return run_id


def end_run(db: Session, run_id: int, summary: Summary) -> None:
    db.run(
        compose(
            "update {} set (finished_at, status, files_read, rows_loaded, rows_rejected) = ({}) where run_id = {}",
            RUNS,
            [
                dt.datetime.now(dt.UTC).replace(tzinfo=None),
                "partly published" if summary.errors else "published",
                len(summary.files),
                sum(file.loaded for file in summary.files),
                sum(file.rejected for file in summary.files),
            ],
            run_id,
        )
    )


def hierarchies(all_records: Iterable[Record], columns: Collection[str] | None = None) -> dict[str, list[str]]:
    """The declared hierarchies by role, or those whose levels are all among some columns."""
    return {
        role: levels
        for record in all_records
        for role, levels in record.memory.get("hierarchies", {}).items()
        if columns is None or all(level in columns for level in levels)
    }
