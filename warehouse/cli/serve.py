"""Commands that hand the published file to other tools."""

import signal
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from warehouse.cli.common import HERE, Project, open_project, split_list
from warehouse.cli.tables import plain_table
from warehouse.errors import UsageError


def shell(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SQL]... [-- OPTIONS]", help="SQL to run instead of a prompt, or the shell's options."),
    ] = None,
    project: Project = HERE,
) -> None:
    """Open the official DuckDB shell on the file, read-only."""
    from warehouse.engine.render import compose

    warehouse = open_project(project)
    if not warehouse.database.exists():
        raise UsageError(f"There is no {warehouse.database} yet. Build it with `warehouse run`.")
    command = [sys.executable, "-P", "-m", "duckdb_cli", "-readonly", str(warehouse.database)]
    command += ["-cmd", compose("set timezone = {}", warehouse.settings.timezone).text, *(arguments or [])]
    handler = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the shell's: it stops a query
    try:
        raise typer.Exit(subprocess.call(command))
    finally:
        signal.signal(signal.SIGINT, handler)


def export(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write to.")],
    select: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Export only this schema, table or view. Default: the core and the marts."),
    ] = None,
    format: Annotated[
        Literal["parquet", "csv"], typer.Option("--format", help="csv is for spreadsheets: one file a table.")
    ] = "parquet",
    partition: Annotated[
        Literal["year", "month", "day", "none"], typer.Option(help="How finely to split facts by date, in Parquet.")
    ] = "month",
    project: Project = HERE,
) -> None:
    """Write the tables as Parquet, facts partitioned by date."""
    from warehouse.serve.export import export

    chosen = [name for text in select or [] for name in split_list(text)]
    written = export(open_project(project).session(), directory, select=chosen, format=format, partition=partition)
    print(plain_table([vars(table) for table in written]))
