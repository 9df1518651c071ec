"""Hands a table to a mining method."""

import re
from collections.abc import Mapping

from warehouse.engine.progress import Progress
from warehouse.engine.render import Name
from warehouse.engine.session import Session
from warehouse.mining.method import Job, Options
from warehouse.mining.needs import may_read
from warehouse.pipeline import meta


def job_for(
    db: Session, method: str, options: Options, table: Name, records: Mapping[str, meta.Record], progress: Progress
) -> Job:
    """DuckDB keeps every join of a wide view, so a fact is joined to just the dimensions that the method reads."""
    columns = db.columns(table)
    hierarchies = meta.hierarchies(records.values(), columns)
    fact = records.get(str(table).lower().replace("core.", "core.fact_", 1))
    is_named = re.search(rf"(?i)\b{re.escape(table.last)}\b", options.where or "")  # as in `sales.amount > 0`
    if fact and fact.kind == "fact" and not is_named:
        from warehouse.serve.cube.catalog import star_of

        needed = list(filter(may_read(method, options, hierarchies), columns))
        if len(needed) < len(columns):
            star = star_of(db, fact.name.removeprefix("core.fact_"), fact.declaration, fact.memory)
            table = db.view("input", star.rows(needed))
    return Job(db, table, columns, progress, hierarchies=hierarchies)
