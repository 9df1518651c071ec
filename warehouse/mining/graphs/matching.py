"""Counts a pattern's support by backtracking subgraph isomorphism. Patterns have *vertices*; the data has *nodes*.

Support is the number of graphs that contain the pattern or, in one graph, the minimum image support (Bringmann and
Nijssen, 2008). One match for each graph or node is enough for that, so the matches are never enumerated.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from warehouse.engine.arrays import Integers
from warehouse.engine.compiled import kernel
from warehouse.mining.graphs.patterns import EdgeType, Pattern

MAX_STEPS = 1_000_000_000  # nodes and edges tried for one vertex of one pattern
UNKNOWN, MATCHED, NO_MATCH = 0, 1, 2  # in `state`, shape (n_vertices, n_nodes): whether a vertex can map to a node

# The columns of `half_edges`, shape (2 * n_edges, 5), which lists each edge of the pattern from both ends in turn.
# SAME_TYPE is how many edges of that type the vertex has.
VERTEX, NEIGHBOUR, EDGE_TYPE, SAME_TYPE, TO_LEAF = range(5)
# The columns of the backtracking `stack`, shape (n_edges, 4): the half edge being matched, whether that maps a new
# vertex, and the range of arcs left to try.
HALF_EDGE, MAPS_VERTEX, CURSOR, STOP = range(4)


class StepLimitError(Exception):
    """A search ran past MAX_STEPS."""


@dataclass
class GraphIndex:
    """Adjacency lists in CSR form. Each node's arcs are sorted by edge type and then by neighbour."""

    edge_types: dict[EdgeType, int]
    starts: Integers  # (n_nodes + 1,): where each node's arcs begin
    arcs: Integers  # (n_arcs,): edge type × n_nodes + neighbour
    nodes_by_type: list[Integers]  # for each edge type: the nodes that have such an edge, ascending
    units: Integers  # (n_nodes,): what support counts, which is the node's graph or the node itself

    @classmethod
    def build(cls, edge_types: list[EdgeType], arcs: list[Integers], units: Integers) -> "GraphIndex":
        size, (node, edge_type, neighbour) = len(units), arcs
        type_and_node = np.unique(edge_type * size + node)
        nodes_by_type = np.split(
            type_and_node % max(1, size), np.searchsorted(type_and_node, np.arange(1, len(edge_types)) * size)
        )
        starts = np.searchsorted(node, np.arange(size + 1))
        numbers = {edge_type: number for number, edge_type in enumerate(edge_types)}
        return cls(numbers, starts, edge_type * size + neighbour, nodes_by_type, units)

    def count(self, pattern: Pattern, min_count: int, by_graph: bool) -> int:
        """The pattern's support. Counting stops early below `min_count`, so such a result is not exact."""
        listed = [(near, far, self.edge_types[edge_type]) for near, far, edge_type in pattern.half_edges()]
        degrees = Counter(near for near, _, _ in listed)
        same_type = Counter((near, edge_type) for near, _, edge_type in listed)
        half_edges = np.array(
            [(near, far, edge_type, same_type[near, edge_type], degrees[far] == 1) for near, far, edge_type in listed]
        )
        state = np.zeros((len(pattern.labels), len(self.units)), np.int8)
        support = len(self.units)
        for root in range(1 if by_graph else len(pattern.labels)):  # in order of falling degree
            nodes = min((self.nodes_by_type[edge_type] for near, _, edge_type in listed if near == root), key=len)
            support, steps_left = _count_matches(
                MAX_STEPS, self.starts, self.arcs, self.units, half_edges, root, nodes, state, min_count, support
            )
            if steps_left < 0:
                raise StepLimitError
            if support < min_count:
                break
        return support


@kernel()
def _count_matches(
    steps: int,
    starts: Integers,
    arcs: Integers,
    units: Integers,
    half_edges: Integers,
    root: int,
    nodes: Integers,
    state: NDArray[np.int8],
    min_count: int,
    enough: int,
) -> tuple[int, int]:
    """Counts the units in which `root` maps to one of `nodes`, up to `enough`. Also returns the steps left, or < 0."""
    size, edges = len(units), len(half_edges) // 2
    image = np.empty(len(state), np.int64)  # the node that each vertex maps to, or -1
    stack = np.empty((edges, 4), np.int64)
    found, counted, neighbour = 0, -1, -1
    for index, node in enumerate(nodes):
        if found >= enough or found + len(nodes) - index < min_count:
            break
        if units[node] == counted:
            continue
        steps -= 1
        if state[root, node] == UNKNOWN and _has_edges(starts, arcs, half_edges, root, node):
            for vertex in range(len(image)):
                image[vertex] = node if vertex == root else -1
            depth, advanced = 0, True
            while 0 <= depth < edges:
                if advanced:
                    _push_next_edge(starts, arcs, half_edges, image, stack, depth)
                far = half_edges[stack[depth, HALF_EDGE], NEIGHBOUR]
                base = half_edges[stack[depth, HALF_EDGE], EDGE_TYPE] * size
                advanced = False
                while stack[depth, CURSOR] < stack[depth, STOP] and not advanced:
                    neighbour = arcs[stack[depth, CURSOR]] - base
                    stack[depth, CURSOR] += 1
                    steps -= 1
                    advanced = True
                    if stack[depth, MAPS_VERTEX]:
                        advanced = state[far, neighbour] != NO_MATCH
                        for vertex in range(len(image)):
                            advanced &= image[vertex] != neighbour
                        advanced = advanced and _has_edges(starts, arcs, half_edges, far, neighbour)
                if steps < 0:
                    return found, steps
                if stack[depth, MAPS_VERTEX]:
                    image[far] = neighbour if advanced else -1
                depth += 1 if advanced else -1
            if depth > 0:
                for vertex in range(len(image)):
                    state[vertex, image[vertex]] = MATCHED
        if state[root, node] == MATCHED:
            found, counted = found + 1, units[node]
        else:
            state[root, node] = NO_MATCH
    return found, steps


@kernel(_nrt=False)
def _push_next_edge(
    starts: Integers, arcs: Integers, half_edges: Integers, image: Integers, stack: Integers, depth: int
) -> None:
    """Pushes the unmatched edge with the fewest candidate arcs, with edges to leaves last. That avoids hubs."""
    size, taken, lowest_cost = len(starts) - 1, 0, -1
    for earlier in range(depth):
        taken |= 3 << (stack[earlier, HALF_EDGE] & ~1)  # a bit for each half of a matched edge
    for half_edge in range(len(half_edges)):
        near, far = image[half_edges[half_edge, VERTEX]], image[half_edges[half_edge, NEIGHBOUR]]
        base = half_edges[half_edge, EDGE_TYPE] * size
        if near >= 0 and not taken >> half_edge & 1:
            low, high = (0, size) if far < 0 else (far, far + 1)
            first, stop = _find_arc(starts, arcs, near, base + low), _find_arc(starts, arcs, near, base + high)
            cost = stop - first + size * half_edges[half_edge, TO_LEAF]
            if lowest_cost < 0 or cost < lowest_cost:
                lowest_cost = cost
                stack[depth, HALF_EDGE], stack[depth, MAPS_VERTEX] = half_edge, far < 0
                stack[depth, CURSOR], stack[depth, STOP] = first, stop
            if lowest_cost <= 1:
                break


@kernel(_nrt=False)
def _has_edges(starts: Integers, arcs: Integers, half_edges: Integers, vertex: int, node: int) -> bool:
    """Whether the node has as many edges of each type as the vertex has."""
    size = len(starts) - 1
    for half_edge in range(len(half_edges)):
        if half_edges[half_edge, VERTEX] == vertex:
            first = _find_arc(starts, arcs, node, half_edges[half_edge, EDGE_TYPE] * size)
            last = first + half_edges[half_edge, SAME_TYPE] - 1
            if last >= starts[node + 1] or arcs[last] >= (half_edges[half_edge, EDGE_TYPE] + 1) * size:
                return False
    return True


@kernel(_nrt=False)
def _find_arc(starts: Integers, arcs: Integers, node: int, arc: int) -> int:
    """Binary search for the node's first arc that is not below `arc`. np.searchsorted is slow to compile."""
    low: int = starts[node]
    high: int = starts[node + 1]
    while low < high:
        middle = (low + high) >> 1
        if arcs[middle] < arc:
            low = middle + 1
        else:
            high = middle
    return low
