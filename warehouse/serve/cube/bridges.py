"""Many-to-many and parent-child dimensions: the columns that a fact reaches through a bridge table."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from warehouse.engine.names import free_names
from warehouse.engine.render import Name, Sql, render
from warehouse.errors import OptionError
from warehouse.project.project import wide_view
from warehouse.serve.cube.ctes import CteChain
from warehouse.serve.cube.filters import Filter
from warehouse.serve.cube.star import Bridge, Star
from warehouse.star.wide import FACT, Attribute
from warehouse.state.records import AncestorsDefinition, AncestorsState, Record


def across_bridge(star: Star, bridge: Star, weight: str | None) -> Star:
    """The fact, with the dimension at the other end of a bridge from each that it refers to."""
    ends = [role for role, join in bridge.joins.items() if join.parent == FACT]
    for near, far in (ends, ends[::-1]):
        roles = _roles_of(star, bridge.joins[near].link.dimension)
        for role in roles if far not in star.joins else ():
            prefix, reached = f"{role}_" if roles[1:] else "", set(_descendants(bridge, far))
            attributes = {
                column: each._replace(role=prefix + each.role)
                for column, each in bridge.attributes.items()
                if each.role in reached
            }
            on = dict(zip(star.key_of(role), bridge.key_of(near), strict=True))
            link = Bridge(prefix + far, wide_view(bridge.name), on, {}, bridge.key_of(far), weight)
            star = _extended(star, link, prefix, attributes, bridge.types, bridge.declared_hierarchies.get(far))
    return star


def up_to_ancestors(star: Star, tree: Record[AncestorsDefinition, AncestorsState], types: Mapping[str, str]) -> Star:
    """The fact, with the role `ROLE_ancestor` for each role of a parent-child dimension."""
    dimension, key, columns = tree.definition.dimension, tree.definition.key, tree.state.columns
    for role in _roles_of(star, dimension):
        attributes = {column: Attribute(f"{role}_ancestor", dimension, name) for name, column in columns.items()}
        on = dict(zip(star.key_of(role), key, strict=True))
        link = Bridge(f"{role}_ancestor", tree.name, on, {}, [columns[each] for each in key], None)
        star = _extended(star, link, f"{role}_", attributes, types, None)
    return star


def through_bridges(
    ctes: CteChain, star: Star, rows: Name, kept: Collection[str], filters: Sequence[Filter]
) -> tuple[Name, list[Name]]:
    """Each row once for every group of the `kept` columns that it reaches, if the filters let it. Also its weights."""
    weights = []
    for bridge in star.bridges_to({*kept, *(column for each in filters for column in each.columns)}):
        own = [each for each in filters if each.columns & bridge.columns.keys()]
        if any(star.bridges_to(each.columns)[1:] for each in own):
            raise OptionError("where", "one condition cannot reach across two bridges. Give one for each.")
        weights += [Name(f"weight({bridge.role})")] if bridge.weight else []
        query = render(
            "serve/cube/through_bridge",
            rows=rows,
            bridge=bridge,
            owner=sorted({*bridge.on, *(column for each in own for column in each.columns)} - bridge.columns.keys()),
            kept=[column for column in bridge.columns if column in kept],
            filters=own,
            weight=bridge.weight and Sql(bridge.weight),
            weight_column=Name(f"weight({bridge.role})"),
        )
        rows = ctes.add(f"{star.name}_by_{bridge.role}", query)
    return rows, weights


def _roles_of(star: Star, dimension: str) -> list[str]:
    return [role for role, join in star.joins.items() if join.link.dimension == dimension]


def _descendants(star: Star, role: str) -> Iterator[str]:
    """A role, and those that its dimension refers to."""
    yield role
    for other in (other for other, join in star.joins.items() if join.parent == role):
        yield from _descendants(star, other)


def _extended(
    star: Star,
    bridge: Bridge,
    prefix: str,
    attributes: Mapping[str, Attribute],
    types: Mapping[str, str],
    hierarchy: list[str] | None,
) -> Star:
    """The arguments go by the names that the bridge's own table has for its columns."""
    free = free_names((prefix + column for column in attributes), star.types)
    named = {column: str(free[prefix + column]) for column in attributes}
    bridge = replace(
        bridge, columns={name: own for own, name in named.items()}, key=[named[each] for each in bridge.key]
    )
    levels = {bridge.role: [named[level] for level in hierarchy]} if hierarchy else {}
    return replace(
        star,
        types=star.types | {name: types[column] for column, name in named.items()},
        attributes=star.attributes | {name: attributes[column] for column, name in named.items()},
        declared_hierarchies=star.declared_hierarchies | levels,
        bridges=(*star.bridges, bridge),
    )
