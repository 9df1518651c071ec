"""Roll-up and drill-down: which columns a request groups by."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from warehouse.engine.names import match_name
from warehouse.errors import OptionError, suggest
from warehouse.project.star import DATE
from warehouse.serve.cube.request import CubeRequest
from warehouse.serve.cube.resolve import conformed, find_column, is_shared
from warehouse.serve.cube.star import Star

MAX_GROUP_COLUMNS = 60  # each takes one bit of the grouping bitmask


@dataclass(frozen=True)
class Axes:
    """The columns on the row and pivot axes, under the names that the first fact has for them."""

    rows: list[str]
    pivot: list[str]
    within: list[str]  # some of the rows

    @property
    def columns(self) -> list[str]:
        return self.rows + self.pivot


def axes_of(stars: Sequence[Star], request: CubeRequest, sliced: Iterable[str]) -> Axes:
    star = stars[0]

    def named(option: str) -> list[str]:
        return [column for name in getattr(request, option) for column in _columns(stars, name, option)]

    def with_paths(columns: Iterable[str]) -> list[str]:
        """A budget may know a category but not its department, so a level above is added only if all facts have it."""
        paths = ((column, [column] if request.flat else star.path(column)) for column in columns)
        return list(
            dict.fromkeys(level for own, path in paths for level in path if level == own or is_shared(stars, level))
        )

    by, pivot = named("by"), named("pivot")
    for role in request.roll_up:
        by = _rolled_up(by, _hierarchy(star, role, "roll_up"))
    for role in request.drill_down:
        by = _drilled_down(by, _hierarchy(star, role, "drill_down"), sliced)
    rows, within = with_paths(by), with_paths(named("within"))
    rows = [column for column in within if column not in rows] + rows
    rows = [column for column in rows if column not in pivot]
    axes = Axes(rows, [column for column in with_paths(pivot) if column not in rows], within)
    if pivoted := [column for column in within if column not in rows]:
        raise OptionError("within", f'"{pivoted[0]}" is pivoted, and top rows are ranked across all its values.')
    if len(axes.columns) > MAX_GROUP_COLUMNS:
        raise OptionError("by", f"a cube groups by at most {MAX_GROUP_COLUMNS} columns (got {len(axes.columns)}).")
    return axes


def _columns(stars: Sequence[Star], name: str, option: str) -> list[str]:
    """The columns that a name means. The name of a dimension role means its key."""
    star = stars[0]
    if not find_column(star, name, option) and (role := match_name(name, star.roles)):
        day = star.columns_of(role).get(DATE) if role in star.date_roles else None
        return [day] if day else star.key_of(role)
    return [conformed(stars, name, option)[star]]


def _hierarchy(star: Star, name: str, option: str) -> list[str]:
    if role := match_name(name, star.hierarchies):
        return star.hierarchies[role]
    raise OptionError(option, f'{star.name} has no hierarchy "{name}". {suggest(name, star.hierarchies)}')


def _rolled_up(by: list[str], levels: list[str]) -> list[str]:
    depth = _depth(by, levels)
    if not depth:
        raise OptionError("roll_up", f"there is no level to go up from. Group by one of: {', '.join(levels)}.")
    index = by.index(levels[depth - 1])
    return by[:index] + levels[: depth - 1][-1:] + [column for column in by[index:] if column != by[index]]


def _drilled_down(by: list[str], levels: list[str], sliced: Iterable[str]) -> list[str]:
    depth = _depth([*by, *sliced], levels)
    if depth == len(levels):
        raise OptionError("drill_down", f'"{levels[-1]}" is the lowest level.')
    index = max((position + 1 for position, column in enumerate(by) if column in levels), default=len(by))
    return [*by[:index], levels[depth], *by[index:]]


def _depth(columns: list[str], levels: list[str]) -> int:
    return max((levels.index(column) + 1 for column in columns if column in levels), default=0)
