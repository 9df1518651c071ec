"""Hands a table to a mining method."""

import re
from collections.abc import Collection

from warehouse.engine.progress import Progress
from warehouse.engine.render import Name
from warehouse.engine.session import Session
from warehouse.mining.method import Job, Options
from warehouse.project.calendar import Calendar
from warehouse.project.project import fact_table, folded, wide_view
from warehouse.state.records import FACT, Records


def hierarchies(records: Records, columns: Collection[str] | None = None) -> dict[str, list[str]]:
    """The declared hierarchies by role, or those whose levels are all among some columns."""
    return {
        role: levels
        for fact in FACT.among(records)
        for role, levels in fact.state.hierarchies.items()
        if columns is None or all(level in columns for level in levels)
    }


def job_for(
    db: Session, options: Options, table: Name, records: Records, progress: Progress, calendar: Calendar
) -> Job:
    """DuckDB keeps every join of a wide view, so a fact is joined to just the dimensions that the method reads."""
    columns = db.columns(table)
    levels = hierarchies(records, columns)
    fact = FACT.find(records, fact_table(table.last)) if folded(table) == folded(wide_view(table.last)) else None
    is_named = re.search(rf"(?i)\b{re.escape(table.last)}\b", options.conditions)  # as in `sales.amount > 0`
    if fact and not is_named:
        from warehouse.serve.cube.catalog import star_of

        needed = list(filter(options.needs_column(levels), columns))
        if len(needed) < len(columns):
            table = db.view("input", star_of(db, fact).rows(needed))
    return Job(db, table, columns, progress, hierarchies=levels, calendar=calendar)
