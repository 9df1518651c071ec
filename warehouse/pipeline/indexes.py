"""Keeps the indexes that users have made. Replacing a table drops its indexes, so they are made again."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from warehouse.engine.render import Name, Sql, render
from warehouse.engine.session import Session
from warehouse.errors import DataError
from warehouse.intake.batch import gist
from warehouse.pipeline.execute import Execution
from warehouse.pipeline.plan import UnitError
from warehouse.project.project import folded


@contextmanager
def keeping_indexes(execution: Execution) -> Iterator[None]:
    db = execution.db
    before = _indexes(db)
    yield
    for schema, name, table, statement in sorted(before - _indexes(db)) if before else ():
        owners = (
            each
            for each in execution.records.values()
            for output in each.outputs
            if output.key == (False, folded(Name(schema, table)))
        )
        if not (owner := next(owners, None)):
            execution.notes.append(f"{schema}.{table} is no longer declared, so your index {name} went with it.")
            continue
        try:
            with db.within(schema):
                db.run(Sql(statement))
        except duckdb.Error as error:
            message = (
                f"Your index {name} does not fit {schema}.{table} any more: {gist(error)}\n"
                "Undo the change, or open the warehouse for writing and drop the index."
            )
            raise UnitError(owner.unit, DataError(message)) from None


def _indexes(db: Session) -> set[tuple[str, ...]]:
    return set(db.rows(render("pipeline/indexes")))
