"""`warehouse test`."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from warehouse.cli.common import HERE, Project, Target, Vars, Verbose, open_project, split_list
from warehouse.cli.run import Report
from warehouse.cli.tables import plain_table
from warehouse.errors import counted

if TYPE_CHECKING:
    from warehouse.pipeline.unit_tests.outcome import TestOutcome

SHOWN_ROWS = 20  # of those that are missing, and of those that are not expected


def test(
    project: Project = HERE,
    select: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Run only these tests, or those of these marts or tables.")
    ] = None,
    target: Target = None,
    var: Vars = None,
    format: Report = "table",
    verbose: Verbose = False,
) -> None:
    """Run the project's SQL on the fixture rows in tests/. It does not open the warehouse."""
    outcomes = open_project(project, target, var).test(split_list(*select or ()))
    failures = [outcome for outcome in outcomes if not outcome.passed]
    if format == "json":
        print(json.dumps([{**vars(outcome), "passed": outcome.passed} for outcome in outcomes], indent=2))
    else:
        closing = f"{len(outcomes) - len(failures):,} of {counted(len(outcomes), 'test')} passed."
        print("\n\n".join([*map(_failure_text, failures), closing]))
    raise typer.Exit(1 if failures else 0)


def _failure_text(outcome: "TestOutcome") -> str:
    rows = [
        {" ": label, **{column: "NULL" if value is None else value for column, value in row.items()}}
        for label, side in (("expected", outcome.missing), ("got", outcome.unexpected))
        for row in side[:SHOWN_ROWS]
    ]
    left_out = len(outcome.missing) + len(outcome.unexpected) - len(rows)
    more = f"\n… and {left_out:,} more, which --format json gives." if left_out else ""
    return f"{outcome.name} failed ({outcome.table}):\n{outcome.error or plain_table(rows, as_named=True)}{more}"
