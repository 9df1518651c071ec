"""Small labelled graphs: their canonical form, and how they grow."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, permutations, product
from typing import NamedTuple

UNDIRECTED, OUT, IN = 0, 1, -1


class Kind(NamedTuple):
    """A sort of edge, as seen from one of its ends."""

    here: int  # the label of this end
    there: int  # the label of the other
    label: int
    way: int

    def reversed(self) -> "Kind":
        return Kind(self.there, self.here, self.label, -self.way)


Edge = tuple[int, int, int]  # source, target, label


class Shape(NamedTuple):
    """A connected pattern. Its vertices are the positions in `labels`."""

    labels: tuple[int, ...]
    edges: tuple[Edge, ...]
    directed: bool

    def ends(self) -> Iterator[tuple[int, int, Kind]]:
        """Each edge from both of its ends: this vertex, the other, and the kind."""
        for source, target, label in self.edges:
            kind = Kind(self.labels[source], self.labels[target], label, OUT if self.directed else UNDIRECTED)
            yield source, target, kind
            yield target, source, kind.reversed()

    def grown(self, kinds: Mapping[int, Sequence[Kind]]) -> Iterator["Shape"]:
        """The shapes with one more edge, given the kinds that can leave each label."""
        size = len(self.labels)
        for here, label in enumerate(self.labels):
            for kind in kinds.get(label, ()):
                labels = (*self.labels, kind.there)
                for there in range(here + 1, size + 1):
                    edge = (there, here, kind.label) if kind.way == IN else (here, there, kind.label)
                    if labels[there] == kind.there and edge not in self.edges:
                        yield canonical(labels, (*self.edges, edge), self.directed)

    def shrunk(self) -> Iterator["Shape"]:
        """The connected shapes with one edge fewer."""
        for dropped in self.edges:
            rest = [edge for edge in self.edges if edge != dropped]
            if rest and _is_connected(rest):
                yield canonical(self.labels, rest, self.directed)


def canonical(labels: Sequence[int], edges: Sequence[Edge], directed: bool) -> Shape:
    """The one numbering of the edges' vertices that all isomorphic shapes share."""
    ends = [vertex for edge in edges for vertex in edge[:2]]
    rank = {vertex: (-ends.count(vertex), labels[vertex]) for vertex in ends}
    vertices = sorted(rank, key=rank.__getitem__)
    alike = [permutations(group) for _, group in groupby(vertices, key=rank.__getitem__)]
    least = min(_renumbered(edges, chain(*order), directed) for order in product(*alike))
    return Shape(tuple(labels[vertex] for vertex in vertices), least, directed)


def _renumbered(edges: Sequence[Edge], order: Iterable[int], directed: bool) -> tuple[Edge, ...]:
    new = {vertex: number for number, vertex in enumerate(order)}
    moved = ((new[source], new[target], label) for source, target, label in edges)
    return tuple(sorted((a, b, label) if directed or a < b else (b, a, label) for a, b, label in moved))


def _is_connected(edges: Sequence[Edge]) -> bool:
    reached = set(edges[0][:2])
    for _ in edges:
        reached.update(*(edge[:2] for edge in edges if reached.intersection(edge[:2])))
    return all(edge[0] in reached for edge in edges)
