"""Parses a DuckDB query into a sqlglot tree, and finds and renames the tables in it."""

import sqlglot
from sqlglot import exp
from sqlglot.dialects.duckdb import DuckDB
from sqlglot.optimizer.scope import traverse_scope

from warehouse.engine.render import Name, Sql


class UnshiftedDuckDB(DuckDB):
    """DuckDB's dialect without index shifting, which sqlglot applies only where it can infer an integer type."""

    INDEX_OFFSET = 0


def parsed(query: str) -> exp.Expr:
    return sqlglot.parse_one(query, read=UnshiftedDuckDB)


def printed(tree: exp.Expr) -> Sql:
    return Sql(tree.sql(UnshiftedDuckDB))


def tables_in(tree: exp.Expr) -> list[exp.Table]:
    """The references to tables and files, but not to CTEs."""
    return [
        table
        for scope in traverse_scope(tree)
        for table in scope.tables
        if table.name and (table.db or table.name.lower() not in map(str.lower, scope.cte_sources))
    ]


def name_of(table: exp.Table) -> Name:
    return Name(*(part.name for part in table.parts))


def rename(table: exp.Table, name: str) -> None:
    """Points a table reference at another table, keeping the old name as its alias."""
    for column in table.root().find_all(exp.Column):
        if (column.db.lower(), column.table.lower()) == (table.db.lower(), table.name.lower()):
            column.set("db", None)
            column.set("catalog", None)
    if not table.alias:
        table.set("alias", exp.TableAlias(this=table.this))
    for part, value in {"this": exp.to_identifier(name, quoted=True), "db": None, "catalog": None}.items():
        table.set(part, value)
