"""Fetches a query's rows from SQLite or PostgreSQL, as text, so that they meet the same casts as a file's."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote as percent_encoded

from warehouse.engine.extras import extra
from warehouse.engine.render import Name, Sql, compose, render
from warehouse.errors import DataError, OptionError
from warehouse.project.databases import DatabaseSource

AT_EDGE = "_at_edge"  # 'yes' in the rows that the next fetch will bring again


def fetch(source: DatabaseSource, directory: Path, since: str | None, target: Path) -> str | None:
    """Writes the rows from the cursor value `since` on as Parquet, and returns the next `since`."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    is_sqlite, query = source.database.startswith("sqlite:"), Sql(source.query.strip().rstrip(";"))
    with _cursor(source, directory) as cursor:
        cursor.execute(compose("select * from (\n{}\n) as fetched limit 0", query).text)
        columns = [column[0] for column in cursor.description]
        cursor.fetchall()
        edge = None
        if source.cursor:
            if source.cursor not in columns:
                raise OptionError("cursor", f'the query gives no column "{source.cursor}".')
            # Each database spells the value as a literal of its own.
            spell = Sql("quote" if is_sqlite else "quote_nullable")
            cursor.execute(
                compose("select {}(max({})) from (\n{}\n) as fetched", spell, Name(source.cursor), query).text
            )
            edge = cursor.fetchall()[0][0]
            edge = since if edge == "NULL" else edge
        statement = render(
            "pipeline/fetch",
            query=query,
            columns=columns,
            is_sqlite=is_sqlite,
            cursor=source.cursor and Name(source.cursor),
            since=since and Sql(since),
            edge=edge and Sql(edge),
            at_edge=Name(AT_EDGE),
        )
        cursor.execute(statement.text)
        schema = pa.schema([(column, pa.string()) for column in (*columns, AT_EDGE)])
        with pq.ParquetWriter(target, schema) as writer:
            for batch in cursor.fetch_record_batch():
                writer.write_batch(batch.cast(schema))
    return edge


@contextmanager
def _cursor(source: DatabaseSource, directory: Path) -> Iterator[Any]:
    """A read-only cursor. No error that leaves here holds the password."""
    password = ""
    if source.password_env:
        if source.password_env not in os.environ:
            raise OptionError("password_env", f"the environment variable {source.password_env} is not set.")
        password = os.environ[source.password_env]
    with extra("databases"):
        from adbc_driver_manager import Error

        if source.database.startswith("sqlite:"):
            from adbc_driver_sqlite import dbapi

            file = directory / source.database.removeprefix("sqlite:").removeprefix("///")
            address, setup = f"{file.resolve().as_uri()}?mode=ro", "pragma busy_timeout = 10000"
        else:
            from adbc_driver_postgresql import dbapi

            settings = [f"password={percent_encoded(password, safe='')}"] * bool(password)
            settings += ["connect_timeout=20"] * ("connect_timeout" not in source.database)
            address = source.database + "".join(f"&{each}" for each in settings)
            address = address if "?" in source.database else address.replace("&", "?", 1)
            setup = "set transaction read only; set datestyle = iso"
    try:
        with dbapi.connect(address) as connection, connection.cursor() as cursor:
            for statement in setup.split("; "):
                cursor.execute(statement)
            yield cursor
        return
    except (Error, OSError) as error:
        message = str(error)
    for secret in filter(None, (password, percent_encoded(password, safe=""))):
        message = message.replace(secret, "…")
    raise DataError(f"Could not read from {source.database} ({source.origin}): {message.strip()}")
