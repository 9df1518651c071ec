"""Keeps the indexes that users have made. Replacing a table drops its indexes, so they are made again."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from warehouse.engine.render import Name, Sql, quote, render
from warehouse.engine.session import Session
from warehouse.errors import DataError
from warehouse.intake.batch import error_summary
from warehouse.pipeline.execute import Execution
from warehouse.pipeline.plan import UnitError
from warehouse.project.project import folded


@contextmanager
def keeping_indexes(execution: Execution) -> Iterator[None]:
    db = execution.db
    before = _indexes(db)
    yield
    plan, records = execution.plan, execution.records.values()
    renamed = {each.previous.key: each.step.name for each in plan.steps if each.previous}
    for schema, name, table_name, statement in sorted(before - _indexes(db)) if before else ():
        table = renamed.get(folded(Name(schema, table_name)), Name(schema, table_name))
        owners = (each for each in records for output in each.outputs if output.key == (False, folded(table)))
        if not (owner := next(owners, None)):
            execution.notes.append(f"{table} is no longer declared, so your index {name} went with it.")
            continue
        try:
            db.run(_on_table(statement, table))
        except duckdb.Error as error:
            message = (
                f"Your index {name} does not fit {table} any more: {error_summary(error)}\n"
                "Undo the change, or open the warehouse for writing and drop the index."
            )
            raise UnitError(owner.unit, DataError(message)) from None


def _on_table(statement: str, table: Name) -> Sql:
    """A CREATE INDEX, as DuckDB gives it back, for a table that may have another name."""
    part = r'(?:"(?:[^"]|"")*"|[^\s."(]+)'
    return Sql(re.sub(rf"^(.*? INDEX {part} ON ){part}(?:\.{part})*", lambda found: found[1] + quote(table), statement))


def _indexes(db: Session) -> set[tuple[str, ...]]:
    return set(db.rows(render("pipeline/indexes")))
