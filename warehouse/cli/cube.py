"""`warehouse cube`."""

from typing import Annotated, Literal

import typer

from warehouse.cli.common import HERE, Format, Output, Project, ShowSql, Target, Verbose, open_project, split_list

Names = list[str] | None


def cube(
    facts: Annotated[list[str], typer.Argument(metavar="FACT", help="A fact, or several to drill across.")],
    measure: Annotated[
        Names, typer.Option(metavar="A,B", help="Declared measures, `avg(COLUMN)` or `NAME=A-B`. Default: all.")
    ] = None,
    by: Annotated[Names, typer.Option(metavar="A,B", help="The levels or columns to group by.")] = None,
    where: Annotated[
        Names, typer.Option(metavar="CONDITION", help="A SQL condition, or `COLUMN=A,B`. Repeat it to dice.")
    ] = None,
    drill_down: Annotated[
        Names, typer.Option(metavar="ROLE", help="Add the level below those that --by and --where name.")
    ] = None,
    roll_up: Annotated[Names, typer.Option(metavar="ROLE", help="Go up one level from the lowest in --by.")] = None,
    flat: Annotated[bool, typer.Option("--flat", help="Group by a level without the levels above it.")] = False,
    pivot: Annotated[Names, typer.Option(metavar="A,B", help="Make a column of each value of these.")] = None,
    subtotals: Annotated[bool, typer.Option("--subtotals", help="Add subtotals and the grand total.")] = False,
    top: Annotated[int | None, typer.Option(metavar="N", help="Keep the N rows highest in the first measure.")] = None,
    within: Annotated[Names, typer.Option(metavar="A,B", help="Take the top rows for each value of these.")] = None,
    share: Annotated[bool, typer.Option("--share", help="Add each row's share of the total.")] = False,
    change: Annotated[bool, typer.Option("--change", help="Add the change on the prior period.")] = False,
    versus: Annotated[
        Literal["year"] | None, typer.Option(help="Add the change on the same period a year earlier.")
    ] = None,
    to_date: Annotated[
        str | None, typer.Option(metavar="LEVEL", help="Add totals since the start of the `year`, `fiscal_year`, ….")
    ] = None,
    rolling: Annotated[int | None, typer.Option(metavar="N", help="Add totals of the last N periods.")] = None,
    aggregates: Annotated[bool, typer.Option(help="Read an aggregate where it gives the same answer.")] = True,
    show_sql: ShowSql = False,
    project: Project = HERE,
    target: Target = None,
    format: Format = "table",
    output: Output = None,
    verbose: Verbose = False,
) -> None:
    """Roll up, drill down, slice, dice and pivot a fact."""
    from warehouse.cli.rows import emit
    from warehouse.engine.session import logged

    lists = dict(by=by, drill_down=drill_down, roll_up=roll_up, pivot=pivot, within=within)  # noqa: C408
    options = {
        **{option: split_list(*texts or ()) for option, texts in lists.items()},
        "where": where or [],
        "flat": flat,
        "subtotals": subtotals,
        "top": top,
        "share": share,
        "change": change,
        "versus": versus,
        "to_date": to_date,
        "rolling": rolling,
        "aggregates": aggregates,
    }
    options["measure"] = _with_brackets_closed(split_list(*measure or ()))
    warehouse = open_project(project, target)
    query = warehouse.cube_sql(split_list(*facts), **options)
    if show_sql:
        print(query)
        return
    with logged(query):
        emit(warehouse.sql(query), format, output)


def _with_brackets_closed(members: list[str]) -> list[str]:
    """A comma inside brackets, as in `round(a / b, 2)`, does not end a member."""
    joined: list[str] = []
    for member in members:
        is_open = joined and joined[-1].count("(") > joined[-1].count(")")
        joined.append(f"{joined.pop()}, {member}" if is_open else member)
    return joined
