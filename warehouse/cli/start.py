"""Commands that start a project."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from warehouse.cli.common import split_list
from warehouse.cli.progress import on_stderr
from warehouse.cli.run import run_and_print


def demo(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write it.")] = Path("demo"),
) -> None:
    """Write the starter retail project with generated data, and run it."""
    from warehouse.pipeline.request import Request
    from warehouse.scaffold.demo import next_steps, write_demo

    write_demo(directory)
    run_and_print(directory, Request())
    print(f"\n{next_steps(directory)}")


def init(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the project.")],
    from_: Annotated[
        list[Path], typer.Option("--from", metavar="CSV…", help="The files, or folders of them, to draft it from.")
    ],
    # An option takes one value, so the rest of what a shell glob gives arrives here.
    more: Annotated[list[Path] | None, typer.Argument(metavar="CSV", hidden=True)] = None,
    date_format: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="How dates are written, such as %d/%m/%Y.")
    ] = None,
    decimal: Annotated[str | None, typer.Option(metavar=".|,", help="The decimal mark.")] = None,
    delimiter: Annotated[str | None, typer.Option(metavar="CHAR", help="The character between fields.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The text encoding, such as cp1252.")] = None,
    nulls: Annotated[str | None, typer.Option(metavar="A,B", help="Words that stand for a missing value.")] = None,
    max_rejects: Annotated[
        int | None, typer.Option(metavar="N", help="How many bad rows of a source to set aside.")
    ] = None,
) -> None:
    """Draft a project from your own CSV files: sources, a star and a starter mart."""
    from warehouse.scaffold.init import init_project

    written = {"date_format": date_format, "decimal": decimal, "delimiter": delimiter, "encoding": encoding}
    given = {**written, "nulls": nulls and split_list(nulls), "max_rejects": max_rejects}
    settings = {name: value for name, value in given.items() if value}
    print(init_project(directory, [*from_, *(more or [])], on_stderr(), settings))


def schema(
    kind: Annotated[Literal["warehouse", "etl", "mart"], typer.Argument(metavar="KIND", help="The kind of file.")],
) -> None:
    """Print the JSON Schema of a kind of YAML file, for an editor."""
    from warehouse.scaffold.schema import json_schema

    print(json.dumps(json_schema(kind), indent=1))
