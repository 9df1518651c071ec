"""Reads a DuckDB query into a tree, and finds and renames the tables in it."""

import sqlglot
from sqlglot import exp
from sqlglot.dialects.duckdb import DuckDB
from sqlglot.optimizer.scope import traverse_scope

from warehouse.engine.render import Name, Sql


class AsWritten(DuckDB):
    """sqlglot shifts a list's index only where it can tell that it is an integer. This never does."""

    INDEX_OFFSET = 0


def parsed(query: str) -> exp.Expr:
    return sqlglot.parse_one(query, read=AsWritten)


def printed(tree: exp.Expr) -> Sql:
    return Sql(tree.sql(AsWritten))


def tables_in(tree: exp.Expr) -> list[exp.Table]:
    """The mentions of tables and files, and not of CTEs."""
    return [
        table
        for scope in traverse_scope(tree)
        for table in scope.tables
        if table.name and (table.db or table.name.lower() not in map(str.lower, scope.cte_sources))
    ]


def name_of(table: exp.Table) -> Name:
    return Name(*(part.name for part in table.parts))


def rename(table: exp.Table, name: str) -> None:
    """Points a mention at another table. Columns that were qualified by its old name still are."""
    for column in table.root().find_all(exp.Column):
        if (column.db.lower(), column.table.lower()) == (table.db.lower(), table.name.lower()):
            column.set("db", None)
            column.set("catalog", None)
    if not table.alias:
        table.set("alias", exp.TableAlias(this=table.this))
    for part, value in {"this": exp.to_identifier(name, quoted=True), "db": None, "catalog": None}.items():
        table.set(part, value)
