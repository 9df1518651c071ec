"""Subgraph patterns: small labelled graphs, their canonical form, and their extensions by one edge."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, permutations, product
from typing import NamedTuple

UNDIRECTED, OUT, IN = 0, 1, -1


class EdgeType(NamedTuple):
    """The labels and direction of an edge, as seen from one of its ends."""

    node_label: int
    neighbour_label: int
    label: int  # of the edge
    direction: int  # UNDIRECTED, OUT or IN

    def reversed(self) -> "EdgeType":
        return EdgeType(self.neighbour_label, self.node_label, self.label, -self.direction)


Edge = tuple[int, int, int]  # source, target, label


class Pattern(NamedTuple):
    """A connected pattern. Its vertices are the positions in `labels`."""

    labels: tuple[int, ...]
    edges: tuple[Edge, ...]
    directed: bool

    def half_edges(self) -> Iterator[tuple[int, int, EdgeType]]:
        """Each edge from both of its ends: this vertex, its neighbour, and the edge type."""
        for source, target, label in self.edges:
            edge_type = EdgeType(self.labels[source], self.labels[target], label, OUT if self.directed else UNDIRECTED)
            yield source, target, edge_type
            yield target, source, edge_type.reversed()

    def extensions(self, edge_types: Mapping[int, Sequence[EdgeType]]) -> Iterator["Pattern"]:
        """The patterns with one more edge, given the frequent edge types at each node label."""
        size = len(self.labels)
        for vertex, label in enumerate(self.labels):
            for edge_type in edge_types.get(label, ()):
                labels = (*self.labels, edge_type.neighbour_label)
                for neighbour in range(vertex + 1, size + 1):
                    edge = (
                        (neighbour, vertex, edge_type.label)
                        if edge_type.direction == IN
                        else (vertex, neighbour, edge_type.label)
                    )
                    if labels[neighbour] == edge_type.neighbour_label and edge not in self.edges:
                        yield canonical(labels, (*self.edges, edge), self.directed)

    def subpatterns(self) -> Iterator["Pattern"]:
        """The connected patterns with one edge fewer."""
        for dropped in self.edges:
            rest = [edge for edge in self.edges if edge != dropped]
            if rest and _is_connected(rest):
                yield canonical(self.labels, rest, self.directed)


def canonical(labels: Sequence[int], edges: Sequence[Edge], directed: bool) -> Pattern:
    """The one numbering of the edges' vertices that all isomorphic patterns share."""
    ends = [vertex for edge in edges for vertex in edge[:2]]
    rank = {vertex: (-ends.count(vertex), labels[vertex]) for vertex in ends}
    vertices = sorted(rank, key=rank.__getitem__)
    orderings = [permutations(group) for _, group in groupby(vertices, key=rank.__getitem__)]
    smallest = min(_renumbered(edges, chain(*order), directed) for order in product(*orderings))
    return Pattern(tuple(labels[vertex] for vertex in vertices), smallest, directed)


def _renumbered(edges: Sequence[Edge], order: Iterable[int], directed: bool) -> tuple[Edge, ...]:
    new = {vertex: number for number, vertex in enumerate(order)}
    moved = ((new[source], new[target], label) for source, target, label in edges)
    return tuple(sorted((a, b, label) if directed or a < b else (b, a, label) for a, b, label in moved))


def _is_connected(edges: Sequence[Edge]) -> bool:
    reached = set(edges[0][:2])
    for _ in edges:
        reached.update(*(edge[:2] for edge in edges if reached.intersection(edge[:2])))
    return all(edge[0] in reached for edge in edges)
