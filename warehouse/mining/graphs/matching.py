"""Counts where a shape occurs. One match settles a node or a graph, so matches are never listed."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from warehouse.mining.compiled import kernel
from warehouse.mining.graphs.shapes import Kind, Shape

Integers = NDArray[np.int64]

MAX_STEPS = 1_000_000_000  # nodes and edges tried for one vertex of one shape
UNKNOWN, MATCHED, HOPELESS = 0, 1, 2
HERE, THERE, KIND, ALIKE, TO_LEAF = range(5)  # the columns of `ends`: a shape's edges, each from both ends in turn
END, BINDS, CURSOR, STOP = range(4)  # those of `trail`: an end taken, whether its far vertex is new, the arcs to try


class TooHardError(Exception):
    """A search ran past MAX_STEPS."""


@dataclass
class Index:
    """Each node's edges, sorted by kind and then by the node that they lead to."""

    kinds: dict[Kind, int]
    starts: Integers  # by node: where its arcs begin
    arcs: Integers  # kind × nodes + other node
    holders: list[Integers]  # by kind: the nodes that have such an edge, ascending
    units: Integers  # by node: what counts once, which is its graph or else itself

    @classmethod
    def build(cls, kinds: list[Kind], arcs: pa.Table, units: pa.ChunkedArray) -> "Index":
        size = len(units)
        node, kind, other = (arcs[column].to_numpy() for column in ("node", "kind", "other"))
        held = np.unique(kind * size + node)
        holders = np.split(held % max(1, size), np.searchsorted(held, np.arange(1, len(kinds)) * size))
        starts = np.searchsorted(node, np.arange(size + 1))
        numbers = {kind: number for number, kind in enumerate(kinds)}
        return cls(numbers, starts, kind * size + other, holders, np.array(units))

    def count(self, shape: Shape, min_count: int, by_graph: bool) -> int:
        """The graphs that hold the shape; or the fewest nodes that stand for any one of its vertices.

        Any count under `min_count` only says that it is under.
        """
        listed = [(here, there, self.kinds[kind]) for here, there, kind in shape.ends()]
        degrees, alike = Counter(here for here, _, _ in listed), Counter((here, kind) for here, _, kind in listed)
        ends = np.array([(here, there, kind, alike[here, kind], degrees[there] == 1) for here, there, kind in listed])
        state = np.zeros((len(shape.labels), len(self.units)), np.int8)
        fewest = len(self.units)
        for root in range(1 if by_graph else len(shape.labels)):  # the best connected come first
            nodes = min((self.holders[kind] for here, _, kind in listed if here == root), key=len)
            fewest, steps_left = _count(
                MAX_STEPS, self.starts, self.arcs, self.units, ends, root, nodes, state, min_count, fewest
            )
            if steps_left < 0:
                raise TooHardError
            if fewest < min_count:
                break
        return fewest


@kernel()
def _count(
    steps: int,
    starts: Integers,
    arcs: Integers,
    units: Integers,
    ends: Integers,
    root: int,
    nodes: Integers,
    state: NDArray[np.int8],
    min_count: int,
    enough: int,
) -> tuple[int, int]:
    """The units in which some of `nodes` can stand for the root, up to `enough`; and the steps left, or under 0."""
    size, edges = len(units), len(ends) // 2
    image = np.empty(len(state), np.int64)  # the node that stands for each vertex, or -1
    trail = np.empty((edges, 4), np.int64)
    found, counted, other = 0, -1, -1
    for place, node in enumerate(nodes):
        if found >= enough or found + len(nodes) - place < min_count:
            break
        if units[node] == counted:
            continue
        steps -= 1
        if state[root, node] == UNKNOWN and _has_edges(starts, arcs, ends, root, node):
            for vertex in range(len(image)):
                image[vertex] = node if vertex == root else -1
            depth, advanced = 0, True
            while 0 <= depth < edges:
                if advanced:
                    _choose(starts, arcs, ends, image, trail, depth)
                there, base = ends[trail[depth, END], THERE], ends[trail[depth, END], KIND] * size
                advanced = False
                while trail[depth, CURSOR] < trail[depth, STOP] and not advanced:
                    other = arcs[trail[depth, CURSOR]] - base
                    trail[depth, CURSOR] += 1
                    steps -= 1
                    advanced = True
                    if trail[depth, BINDS]:
                        advanced = state[there, other] != HOPELESS
                        for vertex in range(len(image)):
                            advanced &= image[vertex] != other
                        advanced = advanced and _has_edges(starts, arcs, ends, there, other)
                if steps < 0:
                    return found, steps
                if trail[depth, BINDS]:
                    image[there] = other if advanced else -1
                depth += 1 if advanced else -1
            if depth > 0:
                for vertex in range(len(image)):
                    state[vertex, image[vertex]] = MATCHED
        if state[root, node] == MATCHED:
            found, counted = found + 1, units[node]
        else:
            state[root, node] = HOPELESS
    return found, steps


@kernel(_nrt=False)
def _choose(starts: Integers, arcs: Integers, ends: Integers, image: Integers, trail: Integers, depth: int) -> None:
    """Takes next the edge that has the fewest arcs to try, and leaves last: so a search goes round a hub."""
    size, taken, least = len(starts) - 1, 0, -1
    for earlier in range(depth):
        taken |= 3 << (trail[earlier, END] & ~1)
    for end in range(len(ends)):
        here, there, base = image[ends[end, HERE]], image[ends[end, THERE]], ends[end, KIND] * size
        if here >= 0 and not taken >> end & 1:
            low, high = (0, size) if there < 0 else (there, there + 1)
            first, stop = _seek(starts, arcs, here, base + low), _seek(starts, arcs, here, base + high)
            cost = stop - first + size * ends[end, TO_LEAF]
            if least < 0 or cost < least:
                least = cost
                trail[depth, END], trail[depth, BINDS] = end, there < 0
                trail[depth, CURSOR], trail[depth, STOP] = first, stop
            if least <= 1:
                break


@kernel(_nrt=False)
def _has_edges(starts: Integers, arcs: Integers, ends: Integers, vertex: int, node: int) -> bool:
    """Whether the node has as many edges of each kind as the vertex has."""
    size = len(starts) - 1
    for end in range(len(ends)):
        if ends[end, HERE] == vertex:
            last = _seek(starts, arcs, node, ends[end, KIND] * size) + ends[end, ALIKE] - 1
            if last >= starts[node + 1] or arcs[last] >= (ends[end, KIND] + 1) * size:
                return False
    return True


@kernel(_nrt=False)
def _seek(starts: Integers, arcs: Integers, node: int, arc: int) -> int:
    """The place of the node's first arc that is not below `arc`. np.searchsorted is slow to compile."""
    low: int = starts[node]
    high: int = starts[node + 1]
    while low < high:
        middle = (low + high) >> 1
        if arcs[middle] < arc:
            low = middle + 1
        else:
            high = middle
    return low
