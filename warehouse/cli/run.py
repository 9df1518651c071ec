"""Commands that build the warehouse, and say how it stands."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from warehouse.cli.common import HERE, Project, Target, Vars, Verbose, open_project, split_list, variables
from warehouse.cli.progress import on_stderr
from warehouse.cli.tables import plain_table
from warehouse.errors import counted
from warehouse.project.invocation import Invocation

if TYPE_CHECKING:
    from warehouse.pipeline.request import Request, Rollback
    from warehouse.pipeline.summary import Summary

SHOWN_ROWS = 20  # of each table in the status

Report = Annotated[Literal["table", "json"], typer.Option("--format", help="How to print the outcome.")]
Wait = Annotated[float, typer.Option(min=0, metavar="SECONDS", help="How long to wait if the file is busy.")]


def run(
    project: Project = HERE,
    target: Target = None,
    var: Vars = None,
    select: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Build only these marts or tables, and what they read."),
    ] = None,
    full_refresh: Annotated[bool, typer.Option("--full-refresh", help="Read every file again.")] = False,
    unreadable: Annotated[
        Literal["keep", "drop"] | None,
        typer.Option(help="What to do with rows that have to be read again, but whose files are gone."),
    ] = None,
    drop_column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SOURCE.COLUMN", help="Let a column that is no longer declared go, though its files are gone."
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be built and why, and any loss.")] = False,
    wait: Wait = 0,
    format: Report = "table",
    verbose: Verbose = False,
) -> None:
    """Load what is new, build what depends on it, check, and publish."""
    from warehouse.pipeline.request import Request

    chosen = tuple(split_list(*select or ()))
    request = Request(chosen, full_refresh, unreadable, tuple(drop_column or ()), dry_run, wait)
    run_and_print(project, request, Invocation.of(target, variables(var)), format)


def unload(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A file that was loaded.")],
    undo: Annotated[bool, typer.Option("--undo", help="Load a file that was unloaded.")] = False,
    project: Project = HERE,
    target: Target = None,
    var: Vars = None,
    wait: Wait = 0,
    format: Report = "table",
    verbose: Verbose = False,
) -> None:
    """Take a file's rows out again. Runs then skip it until it changes."""
    from warehouse.pipeline.request import Request

    request = Request(wait=wait, undo_unload=file) if undo else Request(wait=wait, unload=file)
    run_and_print(project, request, Invocation.of(target, variables(var)), format)


def rollback(
    to: Annotated[
        int | None, typer.Option(metavar="RUN", min=1, help="The run to go back to. Default: the one before.")
    ] = None,
    project: Project = HERE,
    target: Target = None,
    var: Vars = None,
    wait: Wait = 0,
    format: Report = "table",
) -> None:
    """Publish a kept earlier version again."""
    from warehouse.pipeline.request import Rollback

    run_and_print(project, Rollback(to, wait), Invocation.of(target, variables(var)), format)


def status(project: Project = HERE, target: Target = None, format: Report = "table") -> None:
    """Show the last runs, the kept versions, how fresh the data is, and what was rejected."""
    report = open_project(project, target).status()
    if format == "json":
        print(json.dumps(report, indent=2))
        return
    titles = {"stale": "Stale models", "failed_rejects": "Rejects of the failed run"}
    sections = []
    for name, rows in report.items():
        if rows:
            more = f"\n… and {len(rows) - SHOWN_ROWS:,} more, which --format json gives." if rows[SHOWN_ROWS:] else ""
            sections.append(f"{titles.get(name, name.title())}\n{plain_table(rows[:SHOWN_ROWS])}{more}")
    print("\n\n".join(sections) or "Nothing has run here yet. Use `warehouse run`, or name a project with --project.")


def run_and_print(project: Path, request: "Request | Rollback", invocation: Invocation, format: str = "table") -> None:
    from warehouse.pipeline.run import run

    summary = run(project, request, on_stderr(), invocation)
    for note in summary.notes:
        print(note, file=sys.stderr)
    if text := json.dumps(summary.as_dict(), indent=2) if format == "json" else _summary_text(summary):
        print(text)
    summary.raise_errors()


def _erasure_text(summary: "Summary") -> str:
    rebuilt = ", ".join(step.name for step in summary.steps if step.kind != "source")
    done = "It would rebuild" if summary.dry_run else f"Run {summary.run_id} is published. It rebuilt"
    reach = "\n  ".join(["Out of its reach, and for you to see to:", *summary.out_of_reach])
    return "\n\n".join([plain_table([vars(each) for each in summary.erased]), f"{done} {rebuilt}.", reach])


def _summary_text(summary: "Summary") -> str:
    plan = plain_table([{"step": step.name, "kind": step.kind, "why": step.reason} for step in summary.steps])
    if summary.restored_run_id:
        outlook = f"The next run would build:\n{plan}" if plan else "The next run has nothing to load."
        return f"Run {summary.restored_run_id} is published again. {outlook}"
    if summary.erased and not summary.errors:
        return _erasure_text(summary)
    if summary.dry_run and plan:
        return plan
    if not summary.published:
        return "" if summary.errors else "Nothing is new, so nothing was changed."
    sources: dict[str, dict[str, int]] = {}
    for file in summary.files:
        totals = sources.setdefault(file.source, dict.fromkeys(("files", "read", "loaded", "collapsed", "rejected"), 0))
        for name in totals:
            totals[name] += getattr(file, name, 1)
    read = [{"source": source, **totals} for source, totals in sources.items()]
    built = [{"table": step.name, "rows": step.rows} for step in summary.steps if step.rows is not None]
    closing = f"Run {summary.run_id} {summary.status} {counted(len(built), 'table')} in {summary.seconds:.1f} s."
    return "\n\n".join([*(plain_table(rows) for rows in (read, built) if rows), closing])
