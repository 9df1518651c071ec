"""The options that several commands take."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from warehouse.cli.progress import on_stderr

if TYPE_CHECKING:
    from warehouse.api import Warehouse

Project = Annotated[Path, typer.Option("--project", metavar="DIR", help="The project's folder.")]
Format = Annotated[
    Literal["table", "csv", "json"],
    typer.Option("--format", help="How to print rows. csv and json give every row."),
]
Output = Annotated[
    Path | None, typer.Option("--output", metavar="FILE", help="Write the rows to FILE.csv or FILE.parquet.")
]
ShowSql = Annotated[bool, typer.Option("--show-sql", help="Print the SQL instead of the rows.")]

HERE = Path()


def open_project(project: Path) -> "Warehouse":
    from warehouse.api import Warehouse

    return Warehouse(project, progress=on_stderr())


def split_list(text: str) -> list[str]:
    """A comma-separated list. A member that holds a comma goes in double quotes."""
    import csv

    return next(csv.reader([text], skipinitialspace=True), [])
