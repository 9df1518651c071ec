"""How a warehouse stands: its last runs, the kept versions, how fresh each source is, and what was rejected."""

import datetime as dt
from pathlib import Path
from typing import Any

from warehouse.engine.render import render
from warehouse.engine.session import Session
from warehouse.pipeline.history import runlog
from warehouse.pipeline.history.versions import Versions
from warehouse.state import store
from warehouse.state.aged import aged_of
from warehouse.state.records import FACT, Records

LAST_RUNS = 10


def status(db: Session, database: Path) -> dict[str, list[dict[str, Any]]]:
    runs, state = runlog.latest(database, LAST_RUNS), store.read_state(db)
    versions = [
        _version(each.run_id, "pinned" if each.is_pinned else "kept", each.path)
        for each in Versions(database).kept()
        if each.run_id != state.last_run_id
    ]
    versions += [_version(state.last_run_id, "published", database)] if state.runs else []
    return {
        "runs": [
            {
                "run": run.run_id or run.restored_run_id,
                "started_at": run.started_at,
                "status": run.status,
                "seconds": run.seconds,
                "files": len(run.files),
                "rows": sum(file.loaded for file in run.files),
                "error": "\n".join(run.errors) or None,
            }
            for run in runs
        ],
        "versions": sorted(versions, key=lambda version: version["run"]),
        "sources": db.relation(store.listing("source_status")).to_dicts() if state.format else [],
        "facts": _facts(db, state.records),
        "rejects": db.relation(store.listing("reject_status")).to_dicts() if state.format else [],
        "stale": [
            {"model": str(each.name), "because": each.stale_reason}
            for each in state.records.values()
            if each.stale_reason
        ],
        "failed_rejects": runs[-1].rejects if runs else [],
    }


def _facts(db: Session, records: Records) -> list[dict[str, Any]]:
    facts = list(FACT.among(records))
    timed = [(fact.name.parts, fact.state.time) for fact in facts]
    rows = db.relation(render("pipeline/status_of_facts", facts=timed)).to_dicts() if facts else []
    aged = {str(fact.name): each for fact in facts if (each := aged_of(db, fact.definition.layout["from_"]))}
    for row in rows if aged else ():
        row["detail_from"] = aged[row["fact"]].horizon.isoformat() if row["fact"] in aged else None
    return rows


def _version(run_id: int, state: str, path: Path) -> dict[str, Any]:
    stat = path.stat()
    written_at = dt.datetime.fromtimestamp(stat.st_mtime, dt.UTC).isoformat(timespec="seconds")
    return {"run": run_id, "version": state, "written_at": written_at, "bytes": stat.st_size}
