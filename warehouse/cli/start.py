"""Commands that start a project."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from warehouse.cli.run import carry_out


def demo(
    directory: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write it.")] = Path("demo"),
) -> None:
    """Write the starter retail project with generated data, and run it."""
    from warehouse.pipeline.summary import Request
    from warehouse.scaffold.demo import next_steps, write_demo

    write_demo(directory)
    carry_out(directory, Request())
    print(f"\n{next_steps(directory)}")


def schema(
    kind: Annotated[Literal["warehouse", "etl", "mart"], typer.Argument(metavar="warehouse|etl|mart")],
) -> None:
    """Print the JSON Schema of a kind of YAML file, for an editor."""
    from warehouse.scaffold.schema import json_schema

    print(json.dumps(json_schema(kind), indent=1))
