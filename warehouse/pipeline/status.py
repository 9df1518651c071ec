"""How a warehouse stands: its last runs, how fresh each source is, and what was set aside."""

from pathlib import Path
from typing import Any

from warehouse.engine.render import Sql, render
from warehouse.engine.session import Session
from warehouse.pipeline import meta, runlog

LAST_RUNS = 10


def status(db: Session, database: Path) -> dict[str, list[dict[str, Any]]]:
    runs = runlog.latest(database, LAST_RUNS)
    report: dict[str, list[dict[str, Any]]] = {
        "runs": [
            {
                **{key: run[key] for key in ("started_at", "status", "seconds")},
                "files": len(run["files"]),
                "rows": sum(file["loaded"] for file in run["files"]),
                "error": "\n".join(run["errors"]) or None,
            }
            for run in runs
        ],
        "sources": [],
        "facts": [],
        "rejects": [],
        "stale": [],
        "failed_rejects": runs[-1]["rejects"] if runs else [],
    }
    if meta.is_present(db):
        records = meta.records(db).values()
        facts = [(record.name.split(".", 1), record.memory["time"]) for record in records if record.kind == "fact"]
        queries: dict[str, Sql] = {name: render(f"pipeline/status_of_{name}") for name in ("sources", "rejects")}
        if facts:
            queries["facts"] = render("pipeline/status_of_facts", facts=facts)
        report |= {name: db.relation(query).to_dicts() for name, query in queries.items()}
        report["stale"] = [
            {"model": each.name, "because": each.stale_because} for each in records if each.stale_because
        ]
    return report
