"""Counts where a shape occurs. One match settles a node or a graph, so matches are never listed."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from warehouse.mining.compiled import kernel
from warehouse.mining.graphs.shapes import Kind, Shape

Integers = NDArray[np.int64]

MAX_STEPS = 1_000_000_000  # edges tried for one vertex of one shape
UNKNOWN, MATCHED, HOPELESS = 0, 1, 2


class TooHardError(Exception):
    """A search ran past MAX_STEPS."""


@dataclass(frozen=True)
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
        return cls({kind: n for n, kind in enumerate(kinds)}, starts, kind * size + other, holders, np.array(units))

    def count(self, shape: Shape, min_count: int, by_graph: bool) -> int:
        """The graphs that hold the shape; or the fewest nodes that stand for any one of its vertices.

        Any count under `min_count` only says that it is under.
        """
        ends = [(here, self.kinds[kind]) for here, _, kind in shape.ends()]
        needs = np.array([(*end, ends.count(end)) for end in set(ends)])
        state = np.zeros((len(shape.labels), len(self.units)), np.int8)
        fewest = len(self.units)
        for root in range(1 if by_graph else len(shape.labels)):  # the best connected come first
            nodes = min((self.holders[kind] for here, kind in ends if here == root), key=len)
            walk = np.array([(here, there, self.kinds[kind]) for here, there, kind in shape.walk(root)])
            found = _count(self.starts, self.arcs, self.units, walk, needs, nodes, state, min_count, fewest, MAX_STEPS)
            if found < 0:
                raise TooHardError
            fewest = min(fewest, found)
            if fewest < min_count:
                break
        return fewest


@kernel()
def _count(
    starts: Integers,
    arcs: Integers,
    units: Integers,
    walk: Integers,
    needs: Integers,
    nodes: Integers,
    state: NDArray[np.int8],
    min_count: int,
    enough: int,
    steps: int,
) -> int:
    """The units in which some of `nodes` can start the walk, up to `enough`; or -1 when out of steps."""
    size, root = len(units), walk[0, 0]
    image = np.empty(len(state), np.int64)  # the node that stands for each vertex
    cursor, stop = np.empty(len(walk), np.int64), np.empty(len(walk), np.int64)
    binds = np.empty(len(walk), np.int64)  # whether a step reaches a new vertex
    for step in range(len(walk)):
        binds[step] = walk[step, 1] != root
        for earlier in range(step):
            if walk[earlier, 1] == walk[step, 1]:
                binds[step] = 0

    found, counted = 0, -1
    for place, node in enumerate(nodes):
        if found >= enough or found + len(nodes) - place < min_count:
            break
        if units[node] == counted:
            continue
        if state[root, node] == UNKNOWN and _has_edges(starts, arcs, needs, root, node):
            image[root] = node
            step, entering = 0, True
            while 0 <= step < len(walk):
                here, there, base = image[walk[step, 0]], walk[step, 1], walk[step, 2] * size
                if entering:
                    low, high = (0, size) if binds[step] else (image[there], image[there] + 1)
                    cursor[step] = _seek(starts, arcs, here, base + low)
                    stop[step] = _seek(starts, arcs, here, base + high)
                entering = False
                while cursor[step] < stop[step] and not entering:
                    other = arcs[cursor[step]] - base
                    cursor[step] += 1
                    steps -= 1
                    entering = True
                    if binds[step]:
                        entering = state[there, other] != HOPELESS and other != node
                        for earlier in range(step):
                            entering &= image[walk[earlier, 1]] != other
                        entering = entering and _has_edges(starts, arcs, needs, there, other)
                        image[there] = other
                if steps < 0:
                    return -1
                step += 1 if entering else -1
            if step > 0:
                for vertex in range(len(image)):
                    state[vertex, image[vertex]] = MATCHED
        if state[root, node] == MATCHED:
            found, counted = found + 1, units[node]
        else:
            state[root, node] = HOPELESS
    return found


@kernel(_nrt=False)
def _has_edges(starts: Integers, arcs: Integers, needs: Integers, vertex: int, node: int) -> bool:
    """Whether the node has as many edges of each kind as the vertex has."""
    size = len(starts) - 1
    for row in range(len(needs)):
        if needs[row, 0] == vertex:
            last = _seek(starts, arcs, node, needs[row, 1] * size) + needs[row, 2] - 1
            if last >= starts[node + 1] or arcs[last] >= (needs[row, 1] + 1) * size:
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
