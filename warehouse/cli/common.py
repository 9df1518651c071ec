"""The options that several commands take."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from warehouse.cli.progress import on_stderr

if TYPE_CHECKING:
    from warehouse.api import Warehouse


def _savable(output: Path | None) -> Path | None:
    """Refuses a bad name before the work is done."""
    if output:
        from warehouse.serve import files

        files.require_target("output", output, files.SAVERS)
    return output


def _log_statements(is_verbose: bool) -> bool:
    logging.getLogger("warehouse").setLevel(logging.DEBUG if is_verbose else logging.INFO)
    return is_verbose


Project = Annotated[Path, typer.Option("--project", metavar="DIR", help="The project's folder.")]
Format = Annotated[
    Literal["table", "csv", "json"],
    typer.Option("--format", help="How to print rows. csv and json give every row."),
]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="Write the rows to a .csv, .json or .parquet file.", callback=_savable
    ),
]
ShowSql = Annotated[bool, typer.Option("--show-sql", help="Print the SQL instead of the rows.")]
Verbose = Annotated[
    bool, typer.Option("--verbose", "-v", help="Log each SQL statement with its time.", callback=_log_statements)
]

HERE = Path()


def open_project(project: Path) -> "Warehouse":
    from warehouse.api import Warehouse

    return Warehouse(project, progress=on_stderr())


def split_list(*texts: str) -> list[str]:
    """The members of comma-separated lists. One that holds a comma goes in double quotes."""
    import csv

    return [member for text in texts for member in next(csv.reader([text], skipinitialspace=True), [])]
