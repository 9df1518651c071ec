"""The closure table of a parent-child dimension: each member beside itself and each of its ancestors."""

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import DataError, OptionError
from warehouse.project.project import dimension_table
from warehouse.project.star import Dimension
from warehouse.star.links import can_join

MAX_DEPTH = 1000  # a chain of n members has n² / 2 pairs


def ancestors_query(db: Session, name: str, dimension: Dimension, columns: dict[str, str]) -> Sql:
    """`columns` names the result's column for each attribute of the ancestor, and last for its depth and distance."""
    table = dimension_table(name)
    types = db.columns(table)
    for parent, key in zip(dimension.parent, dimension.key, strict=True):
        if not can_join(types[parent], types[key]):
            problem = f'column "{parent}" is {types[parent]}, but the key is {types[key]}. Give them the same type.'
            raise OptionError("parent", problem)
    members = db.step("members", render("star/tree_members", table=table, dimension=dimension, types=types))
    depths = db.step("depths", render("star/tree_depths", members=members, max_depth=MAX_DEPTH))
    if db.value(compose("select max(depth) from {}", depths)) == MAX_DEPTH:
        raise DataError(f"{table} is {MAX_DEPTH:,} levels deep or more. Check its `parent` in {dimension.origin}.")
    if unreached := db.rows(
        compose("select _member, _parent from {} anti join {} using (_member) order by all", members, depths)
    ):
        raise DataError(
            f"{table} has members that are their own ancestors: {_cycle(dict(unreached))}.\n"
            f"Correct {' and '.join(dimension.parent)} for one of them."
        )
    *attributes, depth, distance = columns.items()
    return render(
        "star/ancestors",
        members=members,
        depths=depths,
        key=dimension.key,
        attributes=attributes,
        depth=Name(depth[1]),
        distance=Name(distance[1]),
    )


def _cycle(parents: dict[tuple[object, ...], tuple[object, ...]]) -> str:
    """A cycle, given the parents of the members that lead to no root."""
    member, path = next(iter(parents)), dict[tuple[object, ...], int]()
    while member not in path:
        path[member], member = len(path), parents[member]
    return " → ".join(", ".join(map(str, each)) for each in [*list(path)[path[member] :], member])
