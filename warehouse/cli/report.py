"""The command that draws a warehouse."""

from pathlib import Path
from typing import Annotated

import typer

from warehouse.cli.common import HERE, Project, open_project


def report(
    project: Project = HERE,
    output: Annotated[Path, typer.Option("--output", "-o", help="The HTML file to write.")] = Path("report.html"),
) -> None:
    """Draw the star, the runs and every model in one HTML file that works offline."""
    open_project(project).report(output)
    typer.echo(f"Wrote {output}.", err=True)
