"""Commands that read the published file."""

from typing import Annotated

import typer

from warehouse.cli.common import HERE, Format, Output, Project, open_project


def sql(
    query: Annotated[str, typer.Argument(help="The SQL to run.")],
    project: Project = HERE,
    format: Format = "table",
    output: Output = None,
) -> None:
    """Run a read-only query, with the Python UDFs registered."""
    from warehouse.cli.rows import emit

    emit(open_project(project).sql(query), format, output)
