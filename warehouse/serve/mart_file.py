"""Copies one mart into a DuckDB file of its own, in that file's `main` schema."""

from collections.abc import Collection, Mapping
from pathlib import Path

from warehouse.engine.render import Name, Sql, compose, names
from warehouse.engine.session import CATALOG, STORAGE_VERSION, Session

COPY = Name("_mart")


def write_mart(db: Session, mart: str, tables: Collection[Name], macros: Mapping[str, str], path: Path) -> None:
    """Tables keep their comments. `macros` has each one's parameters and body, by its name."""
    db.run(compose("attach {} as {} (storage_version {})", path, COPY, STORAGE_VERSION))
    for table in tables:
        copy = Name(COPY.last, "main", table.last)
        columns = [column for column in db.columns(table) if column != "_file"]
        db.run(compose("create table {} as select {} from {}", copy, names(columns), table))
        here = compose("database_name = {} and schema_name = {} and table_name = {}", CATALOG.last, *table.parts)
        comment = db.value(compose("select comment from duckdb_tables() where {}", here))
        statements = [compose("comment on table {} is {}", copy, comment)]
        for column, text in db.rows(compose("select column_name, comment from duckdb_columns() where {}", here)):
            if column in columns and text:
                statements.append(compose("comment on column {}.{} is {}", copy, Name(column), text))
        db.run(Sql(";\n".join(statement.text for statement in statements)))

    db.run(compose("use {}", COPY))
    for name, definition in macros.items():
        db.run(
            compose("create macro {}{}", Name(name), _in_main(definition, mart, {each.last.lower() for each in tables}))
        )
    db.run(compose("use {}; detach {}", CATALOG, COPY))


def _in_main(body: str, mart: str, tables: set[str]) -> Sql:
    """A macro's body, reading the mart's tables where they now are."""
    import sqlglot

    tokens = sqlglot.tokenize(body, read="duckdb")
    for schema, dot, table in reversed(list(zip(tokens, tokens[1:], tokens[2:], strict=False))):
        if (schema.text.lower(), dot.text) == (mart.lower(), ".") and table.text.lower() in tables:
            body = f"{body[: schema.start]}main{body[schema.end + 1 :]}"
    return Sql(body)
