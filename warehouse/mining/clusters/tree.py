"""A k-d tree for DBSCAN. A leaf either has few points, or is tight: all its points are neighbours.

Distances are compared as sums of powers, with no root taken. `reach` is eps in that form.
"""

from typing import NamedTuple

import numpy as np

from warehouse.mining.compiled import kernel
from warehouse.mining.scaling.vectors import Floats, Integers

LEAF = 24  # the most points in a leaf that is not tight
START, STOP, AFTER, TIGHT = range(4)


class Tree(NamedTuple):
    """Nodes are in depth-first order, so a node is a leaf if the node `AFTER` its subtree is the next."""

    points: Floats  # a row per point, each node's together
    nodes: Integers  # START, STOP, AFTER and TIGHT
    low: Floats  # each node's box
    high: Floats
    power: float
    reach: float


def grow(points: Floats, power: float, reach: float) -> tuple[Tree, Integers]:
    """Reorders the points into a tree, and says where each came from."""
    count, width = points.shape
    order = np.arange(count)
    most = 2 * count  # pages that are never written take no memory
    nodes, low, high = np.empty((most, 4), np.int64), np.empty((most, width)), np.empty((most, width))
    used = _split(Tree(points, nodes, low, high, power, reach), order, np.empty((count + 1, 2), np.int64))
    return Tree(points, nodes[:used], low[:used], high[:used], power, reach), order


@kernel(_nrt=False)
def added(total: float, gap: float, power: float) -> float:
    """A distance, with the gap along one more column."""
    if power == 2:
        return total + gap * gap
    if power == 1:
        return total + abs(gap)
    return max(total, abs(gap)) if power == np.inf else total + abs(gap) ** power


@kernel(_nrt=False)
def _split(tree: Tree, order: Integers, pending: Integers) -> int:
    """Halves each box across its longest side. The tree does not depend on the order of the points."""
    points, nodes, low, high = tree.points, tree.nodes, tree.low, tree.high
    pending[0, 0], pending[0, 1] = 0, len(points)
    waiting, used = 1, 0
    while waiting:
        waiting -= 1
        node, start, stop = used, pending[waiting, 0], pending[waiting, 1]
        used += 1
        part, origins = points[start:stop], order[start:stop]
        diameter, longest = 0.0, 0
        for j in range(points.shape[1]):
            least = most = part[0, j]
            for i in range(len(part)):
                least, most = min(least, part[i, j]), max(most, part[i, j])
            low[node, j], high[node, j] = least, most
            diameter = added(diameter, most - least, tree.power)
            if most - least > high[node, longest] - low[node, longest]:
                longest = j
        nodes[node, START], nodes[node, STOP], nodes[node, TIGHT] = start, stop, diameter <= tree.reach
        nodes[node, AFTER] = node + 1
        if diameter <= tree.reach or len(part) <= LEAF:
            continue
        middle = (low[node, longest] + high[node, longest]) / 2
        if middle == high[node, longest]:  # adjacent doubles
            middle = low[node, longest]
        below = np.uint64(0)
        for i in range(len(part)):  # always swapping costs less than a branch that cannot be predicted
            is_below = part[i, longest] <= middle
            if points.shape[1] == 2:
                part[i, 0], part[below, 0] = part[below, 0], part[i, 0]
                part[i, 1], part[below, 1] = part[below, 1], part[i, 1]
            else:
                for j in range(points.shape[1]):
                    part[i, j], part[below, j] = part[below, j], part[i, j]
            origins[i], origins[below] = origins[below], origins[i]
            below += np.uint64(is_below)
        cut = start + int(np.int64(below))
        pending[waiting, 0], pending[waiting, 1] = cut, stop
        pending[waiting + 1, 0], pending[waiting + 1, 1] = start, cut
        waiting += 2
        nodes[node, AFTER] = 0
    for node in range(used - 1, -1, -1):
        if nodes[node, AFTER] == 0:  # after the right child, which is after the left
            nodes[node, AFTER] = nodes[nodes[node + 1, AFTER], AFTER]
    return used


@kernel(_nrt=False)
def near_leaves(tree: Tree, leaf: int, first: int, last: int, found: Integers) -> int:
    """Lists the leaves from node `first` up to `last` whose box is within reach of this one's."""
    nodes, low, high = tree.nodes, tree.low, tree.high
    own_low, own_high = low[leaf], high[leaf]
    node = count = 0
    while node < last:
        at = np.uint64(node)
        after, gaps = nodes[at, AFTER], 0.0
        for j in range(len(own_low)):
            gaps = added(gaps, max(low[at, j] - own_high[j], own_low[j] - high[at, j], 0.0), tree.power)
        if gaps > tree.reach or after <= first:
            node = after
            continue
        found[count] = node
        count += after == node + 1
        node += 1
    return count


@kernel(_nrt=False)
def touches(tree: Tree, point: int, leaf: int) -> bool:
    """Whether a leaf's box is within reach of a point."""
    at, box, gaps = np.uint64(point), np.uint64(leaf), 0.0
    for j in range(tree.points.shape[1]):
        x = tree.points[at, j]
        gaps = added(gaps, max(tree.low[box, j] - x, x - tree.high[box, j], 0.0), tree.power)
    return gaps <= tree.reach


@kernel(_nrt=False, forceinline=True)
def distance(tree: Tree, one: int, other: int) -> float:
    points, a, b, total = tree.points, np.uint64(one), np.uint64(other), 0.0
    if points.shape[1] == 2 and tree.power == 2:
        x, y = points[a, 0] - points[b, 0], points[a, 1] - points[b, 1]
        return float(x * x + y * y)
    for j in range(points.shape[1]):
        total = added(total, points[a, j] - points[b, j], tree.power)
    return total
