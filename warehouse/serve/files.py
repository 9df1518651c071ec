"""Writes rows as CSV, JSON or Parquet."""

import re
from collections.abc import Callable
from pathlib import Path

from duckdb import DuckDBPyRelation


def write_csv(rows: DuckDBPyRelation, path: Path) -> None:
    rows.write_csv(str(path), header=True)


def write_parquet(rows: DuckDBPyRelation, path: Path) -> None:
    rows.write_parquet(str(path))


def write_json(rows: DuckDBPyRelation, path: Path) -> None:
    """An array of objects. JSON has no infinity or NaN, so those become strings."""
    objects = rows.set_alias("_row").project("cast(to_json(_row) as varchar)")
    with path.open("w", encoding="utf-8") as file:
        file.write("[")
        separator = "\n"
        for batch in objects.to_arrow_reader():
            if text := ",\n".join(batch.column(0).to_pylist()):
                if "Infinity" in text or "NaN" in text:
                    text = _STRING_OR_NON_FINITE.sub(lambda match: match[1] or f'"{match[0]}"', text)
                file.write(separator + text)
                separator = ",\n"
        file.write("\n]\n")


_STRING_OR_NON_FINITE = re.compile(r'("(?:[^"\\]|\\.)*")|-?Infinity|NaN')

WRITERS: dict[str, Callable[[DuckDBPyRelation, Path], None]] = {
    ".csv": write_csv,
    ".json": write_json,
    ".parquet": write_parquet,
}
