"""The command that drafts a project from the user's own files."""

from pathlib import Path
from typing import Annotated

import typer

from warehouse.cli.common import split_list
from warehouse.cli.progress import on_stderr


def init(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the project.")],
    from_: Annotated[
        list[Path], typer.Option("--from", metavar="CSV…", help="The files, or folders of them, to draft it from.")
    ],
    # An option takes one value, so the rest of what a shell glob gives arrives here.
    more: Annotated[list[Path] | None, typer.Argument(metavar="CSV", hidden=True)] = None,
    date_format: Annotated[str | None, typer.Option(help="How dates are written, such as %d/%m/%Y.")] = None,
    decimal: Annotated[str | None, typer.Option(help="The decimal mark.")] = None,
    delimiter: Annotated[str | None, typer.Option(help="The character between fields.")] = None,
    encoding: Annotated[str | None, typer.Option(help="The text encoding, such as cp1252.")] = None,
    nulls: Annotated[
        str | None, typer.Option(help="Words that stand for a missing value, with commas between.")
    ] = None,
    max_rejects: Annotated[int | None, typer.Option(help="How many bad rows of a source to set aside.")] = None,
) -> None:
    """Draft a project from your own CSV files: sources, a star and a starter mart."""
    from warehouse.scaffold.init import init_project

    written = {"date_format": date_format, "decimal": decimal, "delimiter": delimiter, "encoding": encoding}
    given = {**written, "nulls": nulls and split_list(nulls), "max_rejects": max_rejects}
    settings = {name: value for name, value in given.items() if value}
    print(init_project(directory, [*from_, *(more or [])], on_stderr(), settings))
