"""Brings rows to a fact's grain, and keeps its references right."""

from collections.abc import Collection

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import DataError, OptionError, counted
from warehouse.project.project import Project, fact_table
from warehouse.project.star import Fact
from warehouse.star.links import Link, links_of


def at_grain(db: Session, fact: Fact, rows: Name, ranks: Name, may_be_null: Collection[str]) -> Name:
    """One row per value of the grain, for rows that no source's key has made so already."""
    columns = [column for column in db.columns(rows) if column != "_file"]
    query = render(
        "star/at_grain",
        rows=rows,
        grain=fact.grain,
        columns=columns,
        ranks=ranks,
        aggregates=_aggregates(fact, columns) if fact.aggregate else None,
        order=[fact.time or fact.grain[0]],
    )
    result = db.step("at_grain", query)
    if not fact.aggregate:
        require_unique(
            db,
            result,
            fact.grain,
            f"Correct the data, or the grain in {fact.origin / 'grain'}.",
            may_be_null=may_be_null,
        )
    return result


def require_unique(db: Session, rows: Name, key: list[str], advice: str, *, may_be_null: Collection[str] = ()) -> None:
    """`may_be_null` are columns that an erasure has emptied. Rows that lack one are not compared."""
    for column in may_be_null:
        rows = db.view("identified", compose("from {} where {} is not null", rows, Name(column)))
    repeats = db.step("repeats", render("star/repeated_keys", rows=rows, key=key, not_null=key))
    for *values, times in db.rows(compose("from {} limit 1", repeats)):
        which = ", ".join(
            f"{column} NULL" if value is None else f'{column} "{value}"'
            for column, value in zip(key, values, strict=True)
        )
        problem = f"a row has {which}" if None in values else f"{times} different rows have {which}"
        raise DataError(f"{problem}. This affects {counted(db.count(repeats), 'key')}.\n{advice}")


def rekey(db: Session, project: Project, name: str, link: Link, moved: Name) -> int:
    """Points rows at the versions now in force. Returns how many changed."""
    return db.run(render("star/rekey", fact=fact_table(name), link=link, moved=moved, time=project.facts[name].time))


def check_references(db: Session, project: Project, table: Name, files: Collection[int] | None) -> None:
    """Every surrogate key in a table, or in its rows from some files, must be in its dimension, once."""
    for link in links_of(project, project.referrers[table]):
        query = render("star/dangling", table=table, link=link, files=files)
        if broken := db.rows(query):
            raise DataError(
                f"{table} refers to {link.role_key} {broken[0][0]}, which {link.table} does not hold exactly once. "
                "If the file was edited by hand, rebuild it with --full-refresh."
            )


def _aggregates(fact: Fact, columns: list[str]) -> dict[str, Sql]:
    """How each measured column outside the grain is added up."""
    functions: dict[str, Sql] = {}
    for name, measure in fact.measures.items():
        function = "sum" if measure.aggregate == "ratio" else str(measure.aggregate)
        for column in measure.columns(name):
            if column in fact.grain or column not in columns:
                continue
            if function not in ("sum", "min", "max") or functions.setdefault(column, Sql(function)).text != function:
                raise OptionError(
                    ("measures", name),
                    f'at a coarser grain, column "{column}" can have one of sum, min and max. '
                    "For a count or an average, use the added column row_count.",
                )
    return functions
