"""How a column of the input gives items."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.mining.method import Job

SEPARATOR = "\x1f"  # between the levels in the key of a hierarchy's member


@dataclass(frozen=True)
class ItemSource:
    """Expressions over an input row that give one kind of item."""

    key: Sql
    label: Sql | None = None
    level: int = 0  # in the hierarchy, from 1 at the top
    is_list: bool = False
    has_value: bool = False  # whether the row's `value` belongs to this item


def level_source(path: list[str]) -> ItemSource:
    """A member of a hierarchy is its whole path, since a name can stand under several parents."""
    parts = [compose("coalesce(cast(line.{} as varchar), '')", Name(level)) for level in path]
    pattern = "case when line.{} is not null then concat_ws({}, {}) end"
    return ItemSource(
        compose(pattern, Name(path[-1]), compose("chr({})", ord(SEPARATOR)), parts),
        compose(pattern, Name(path[-1]), " > ", parts),
        level=len(path),
        has_value=True,
    )


def column_source(job: Job, column: str, bins: int) -> ItemSource:
    """A flag gives its own name, a number its bin, and anything else `column=value`."""
    cell = Name("line", column)
    if job.columns[column] == "BOOLEAN":
        return ItemSource(compose("case when {} then {} end", cell, column))
    if job.is_numeric(column):
        distinct, is_flag, edges = job.db.rows(
            render("mining/patterns/bin_edges", rows=job.source, column=Name(column), bins=bins)
        )[0]
        if is_flag:
            return ItemSource(compose("case when {} = 1 then {} end", cell, column))
        if distinct > bins:
            return ItemSource(_binned(column, sorted(set(edges[1:]) - {edges[0]}) or [edges[-1]]))
    return ItemSource(compose("{} || cast({} as varchar)", f"{column}=", cell))


def _binned(column: str, edges: list[Decimal | float]) -> Sql:
    cell = Name("line", column)
    labels = [f"{column}<{edges[0]}", *(f"{low}<={column}<{high}" for low, high in pairwise(edges))]
    below = [compose("when {} < {} then {}", cell, edge, label) for edge, label in zip(edges, labels, strict=True)]
    return compose(
        "case {} when not isnan({}) then {} end", Sql(" ".join(map(str, below))), cell, f"{column}>={edges[-1]}"
    )
