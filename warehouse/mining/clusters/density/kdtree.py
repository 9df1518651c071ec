"""A k-d tree (Bentley, 1975) for DBSCAN. A leaf either has few points, or is compact: all are within eps of each other.

Distances are reduced distances: sums of powers, with no root taken. `radius` is eps in that form.
Indexes are cast to unsigned in the inner loops, so that numba skips its check for negative ones.
"""

from typing import NamedTuple

import numpy as np

from warehouse.engine.arrays import Floats, Integers
from warehouse.engine.compiled import kernel

LEAF_SIZE = 24  # the most points in a leaf that is not compact
START, STOP, SUBTREE_END, IS_COMPACT = range(4)


class Tree(NamedTuple):
    """Nodes are in depth-first order, so a node is a leaf if its `SUBTREE_END` is the next node."""

    points: Floats  # (points, features); a node holds those from its START up to its STOP
    nodes: Integers  # (nodes, 4): START, STOP, SUBTREE_END and IS_COMPACT
    low: Floats  # (nodes, features): the bounding boxes
    high: Floats
    power: float
    radius: float


def build_tree(points: Floats, power: float, radius: float) -> tuple[Tree, Integers]:
    """Reorders the points in place into a tree. Also returns the original index of each."""
    count, width = points.shape
    order = np.arange(count)
    max_nodes = 2 * count  # pages that are never written take no memory
    nodes, low, high = np.empty((max_nodes, 4), np.int64), np.empty((max_nodes, width)), np.empty((max_nodes, width))
    node_count = _split(Tree(points, nodes, low, high, power, radius), order, np.empty((count + 1, 2), np.int64))
    return Tree(points, nodes[:node_count], low[:node_count], high[:node_count], power, radius), order


@kernel(_nrt=False)
def _add_term(total: float, difference: float, power: float) -> float:
    """Adds the difference in one more feature to a reduced distance."""
    if power == 2:
        return total + difference * difference
    if power == 1:
        return total + abs(difference)
    return max(total, abs(difference)) if power == np.inf else total + abs(difference) ** power


@kernel(_nrt=False)
def _split(tree: Tree, order: Integers, stack: Integers) -> int:
    """Halves each box across its longest side, and returns the node count. The order of the points has no effect."""
    points, nodes, low, high = tree.points, tree.nodes, tree.low, tree.high
    stack[0, 0], stack[0, 1] = 0, len(points)
    stack_size, node_count = 1, 0
    while stack_size:
        stack_size -= 1
        node, start, stop = node_count, stack[stack_size, 0], stack[stack_size, 1]
        node_count += 1
        part, part_order = points[start:stop], order[start:stop]
        diameter, longest = 0.0, 0
        for j in range(points.shape[1]):
            minimum = maximum = part[0, j]
            for i in range(len(part)):
                minimum, maximum = min(minimum, part[i, j]), max(maximum, part[i, j])
            low[node, j], high[node, j] = minimum, maximum
            diameter = _add_term(diameter, maximum - minimum, tree.power)
            if maximum - minimum > high[node, longest] - low[node, longest]:
                longest = j
        nodes[node, START], nodes[node, STOP], nodes[node, IS_COMPACT] = start, stop, diameter <= tree.radius
        nodes[node, SUBTREE_END] = node + 1
        if diameter <= tree.radius or len(part) <= LEAF_SIZE:
            continue
        middle = (low[node, longest] + high[node, longest]) / 2
        if middle == high[node, longest]:  # adjacent doubles
            middle = low[node, longest]
        left_count = np.uint64(0)
        for i in range(len(part)):  # always swapping costs less than a branch that cannot be predicted
            goes_left = part[i, longest] <= middle
            if points.shape[1] == 2:
                part[i, 0], part[left_count, 0] = part[left_count, 0], part[i, 0]
                part[i, 1], part[left_count, 1] = part[left_count, 1], part[i, 1]
            else:
                for j in range(points.shape[1]):
                    part[i, j], part[left_count, j] = part[left_count, j], part[i, j]
            part_order[i], part_order[left_count] = part_order[left_count], part_order[i]
            left_count += np.uint64(goes_left)
        cut = start + int(np.int64(left_count))
        stack[stack_size, 0], stack[stack_size, 1] = cut, stop
        stack[stack_size + 1, 0], stack[stack_size + 1, 1] = start, cut
        stack_size += 2
        nodes[node, SUBTREE_END] = 0
    for node in range(node_count - 1, -1, -1):
        if nodes[node, SUBTREE_END] == 0:  # it ends with its right child, which starts where the left one ends
            nodes[node, SUBTREE_END] = nodes[nodes[node + 1, SUBTREE_END], SUBTREE_END]
    return node_count


@kernel(_nrt=False)
def find_near_leaves(tree: Tree, leaf: int, first: int, last: int, found: Integers) -> int:
    """Fills `found` with the leaves from node `first` up to `last` within eps of this leaf, and counts them."""
    nodes, low, high = tree.nodes, tree.low, tree.high
    own_low, own_high = low[leaf], high[leaf]
    node = count = 0
    while node < last:
        box = np.uint64(node)
        subtree_end, total = nodes[box, SUBTREE_END], 0.0
        for j in range(len(own_low)):
            total = _add_term(total, max(low[box, j] - own_high[j], own_low[j] - high[box, j], 0.0), tree.power)
        if total > tree.radius or subtree_end <= first:
            node = subtree_end
            continue
        found[count] = node
        count += subtree_end == node + 1
        node += 1
    return count


@kernel(_nrt=False)
def is_near_leaf(tree: Tree, point: int, leaf: int) -> bool:
    """Whether a leaf's bounding box is within eps of a point."""
    row, box, total = np.uint64(point), np.uint64(leaf), 0.0
    for j in range(tree.points.shape[1]):
        x = tree.points[row, j]
        total = _add_term(total, max(tree.low[box, j] - x, x - tree.high[box, j], 0.0), tree.power)
    return total <= tree.radius


@kernel(_nrt=False, forceinline=True)
def reduced_distance(tree: Tree, one: int, other: int) -> float:
    points, a, b, total = tree.points, np.uint64(one), np.uint64(other), 0.0
    if points.shape[1] == 2 and tree.power == 2:
        x, y = points[a, 0] - points[b, 0], points[a, 1] - points[b, 1]
        return float(x * x + y * y)
    for j in range(points.shape[1]):
        total = _add_term(total, points[a, j] - points[b, j], tree.power)
    return total
