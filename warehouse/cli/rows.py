"""Prints a result, or saves it."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from duckdb import DuckDBPyRelation

from warehouse.engine.session import explained
from warehouse.errors import OptionError
from warehouse.serve import files


def emit(rows: DuckDBPyRelation, format: str, output: Path | None) -> None:
    with explained():
        if output:
            if output.suffix.lower() not in files.WRITERS:
                raise OptionError("output", f"the name should end in {' or '.join(files.WRITERS)} (got {output}).")
            files.WRITERS[output.suffix.lower()](rows, output)
        elif format == "table":
            rows.show(max_rows=40, max_width=shutil.get_terminal_size((160, 0)).columns)
        else:
            # Through a file, so that a query that fails half-way prints nothing.
            with TemporaryDirectory() as folder:
                path = Path(folder) / "rows"
                files.WRITERS[f".{format}"](rows, path)
                with path.open(encoding="utf-8", newline="") as text:
                    shutil.copyfileobj(text, sys.stdout)
