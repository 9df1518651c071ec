"""Prints a result, or saves it."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from duckdb import DuckDBPyRelation

from warehouse.engine.session import translate_sql_errors
from warehouse.errors import UsageError
from warehouse.serve import files

PLAN = ["explain_key", "explain_value"]  # the columns that EXPLAIN gives


def emit(rows: DuckDBPyRelation | None, format: str, output: Path | None) -> None:
    """`rows` is None for SQL that holds no statement."""
    if rows is None:
        raise UsageError("The SQL is empty. Give a query, such as `from meta.catalog`.")
    with translate_sql_errors():
        if output:
            with files.replacing(output) as draft:
                files.SAVERS[output.suffix.lower()](rows, draft)
        elif format == "table":
            _show(rows)
        else:
            # Through a file, so that a query that fails half-way prints nothing.
            with TemporaryDirectory() as folder:
                path = Path(folder) / "rows"
                files.PRINTERS[format](rows, path)
                with path.open("rb") as printed:  # UTF-8, whatever the locale
                    shutil.copyfileobj(printed, sys.stdout.buffer)


def _show(rows: DuckDBPyRelation) -> None:
    if rows.columns == PLAN:
        print(*(plan for _, plan in rows.fetchall()), sep="\n")
    elif rows.columns != ["Success"] or rows.type != "MATERIALIZED_RELATION":  # as SET gives, with no rows
        rows.show(max_rows=40, max_width=shutil.get_terminal_size((160, 0)).columns)
