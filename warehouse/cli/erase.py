"""`warehouse erase`."""

from typing import Annotated

import typer

from warehouse.cli.common import HERE, Project, Target, Vars, Verbose, variables
from warehouse.cli.run import Report, Wait, run_and_print
from warehouse.project.invocation import Invocation


def erase(
    dimension: Annotated[str, typer.Argument(metavar="DIMENSION", help="The dimension, such as `customer`.")],
    keys: Annotated[
        list[str], typer.Argument(metavar="KEY…", help="The members' keys. The parts of one go between commas.")
    ],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would go.")] = False,
    change_totals: Annotated[
        bool, typer.Option("--change-totals", help="Go on even if a measure's totals depend on the members.")
    ] = False,
    project: Project = HERE,
    target: Target = None,
    var: Vars = None,
    wait: Wait = 0,
    format: Report = "table",
    verbose: Verbose = False,
) -> None:
    """Remove members of a dimension for good. Their facts move to the unknown member."""
    from warehouse.pipeline.request import Erase, Request

    request = Request(dry_run=dry_run, wait=wait, erase=Erase(dimension, tuple(keys), change_totals))
    run_and_print(project, request, Invocation.of(target, variables(var)), format)
