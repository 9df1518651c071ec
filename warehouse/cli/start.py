"""Commands that start a project."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from warehouse.cli.progress import on_stderr
from warehouse.cli.run import run_and_print
from warehouse.project.invocation import Invocation


def demo(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it.")] = Path("demo"),
) -> None:
    """Write the starter retail project with generated data, and run it."""
    from warehouse.pipeline.request import Request
    from warehouse.scaffold.demo import next_steps, write_demo

    write_demo(directory)
    run_and_print(directory, Request(), Invocation())
    print(f"\n{next_steps(directory)}")


def init(
    ctx: typer.Context,
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the project.")],
    from_: Annotated[
        list[Path], typer.Option("--from", metavar="FILE…", help="The files, or folders of them, to draft it from.")
    ],
    # An option takes one value, so the rest of what a shell glob gives arrives here.
    more: Annotated[list[Path] | None, typer.Argument(metavar="FILE", hidden=True)] = None,
) -> None:
    """Draft a project from your own files: sources, a star and a starter mart. Every file setting is a flag."""
    from warehouse.scaffold.init import init_project

    print(init_project(directory, [*from_, *(more or [])], on_stderr(), ctx.obj))


def schema(
    kind: Annotated[
        Literal["warehouse", "etl", "mart", "tests"], typer.Argument(metavar="KIND", help="The kind of file.")
    ],
) -> None:
    """Print the JSON Schema of a kind of YAML file, for an editor."""
    from warehouse.scaffold.schema import json_schema

    print(json.dumps(json_schema(kind), indent=1))
