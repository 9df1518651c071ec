"""Lets SQL read what a Python program holds: data frames, Arrow tables and relations."""

from collections.abc import Mapping

import duckdb

from warehouse.engine import parse
from warehouse.engine.names import free_name
from warehouse.engine.render import Name, Sql, compose
from warehouse.engine.session import Session
from warehouse.errors import UsageError


def share_rows(db: Session, label: str, rows: object) -> Name:
    """A pandas index that has a name becomes a column, since DuckDB reads only columns."""
    index = getattr(rows, "index", None)
    if named := [name for name in getattr(index, "names", ()) if name is not None and name not in rows.keys()]:  # type: ignore[attr-defined]  # noqa: SIM118
        rows = rows.reset_index(level=named)  # type: ignore[attr-defined]
    if hasattr(rows, "to_frame") and not hasattr(rows, "columns"):  # a pandas Series
        rows = rows.to_frame()
    try:
        return db.share(label, rows)
    except duckdb.InvalidInputException:
        if isinstance(rows, duckdb.DuckDBPyRelation):  # of another connection, such as one to an earlier version
            return db.share(label, rows.to_arrow_table())
        raise UsageError(f"Expected a data frame, an Arrow table or a result, but got {type(rows).__name__}.") from None


def with_tables(db: Session, query: str, tables: Mapping[str, object]) -> str:
    """The query, with a CTE for each table. A result is lazy, so a later call must not take the name from it."""
    ctes = [compose("{} as (from {})", Name(name), share_rows(db, "given", rows)) for name, rows in tables.items()]
    alias = Name(free_name("query", tables))
    return compose("with {}\nselect * from (\n{}\n) as {}", ctes, Sql(parse.embeddable(query)), alias).text
