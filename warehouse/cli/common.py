"""The options that several commands take."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from warehouse.cli.progress import on_stderr
from warehouse.errors import OptionError
from warehouse.project.invocation import TARGET_VARIABLE, Typed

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
TARGET_HELP = f"One of the `targets` in warehouse.yml. Default: ${TARGET_VARIABLE}."
Target = Annotated[str | None, typer.Option("--target", metavar="NAME", help=TARGET_HELP)]
Vars = Annotated[
    list[str] | None, typer.Option("--var", metavar="NAME=VALUE", help="Set a variable. Repeat it for more.")
]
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


def open_project(project: Path, target: str | None, vars: list[str] | None = None) -> "Warehouse":
    from warehouse.api import Warehouse

    return Warehouse(project, target=target, vars=variables(vars), progress=on_stderr())


def variables(assignments: list[str] | None) -> dict[str, Typed]:
    parts = [text.partition("=") for text in assignments or ()]
    for name, *_ in (each for each in parts if not (each[0] and each[1])):
        raise OptionError("var", f'expected NAME=VALUE, but got "{name}".')
    return {name.strip(): Typed(value) for name, _, value in parts}


def split_list(*texts: str) -> list[str]:
    """The members of comma-separated lists. One that holds a comma goes in double quotes."""
    import csv

    return [member for text in texts for member in next(csv.reader([text], skipinitialspace=True), [])]
