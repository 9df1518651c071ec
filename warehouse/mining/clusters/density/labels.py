"""Exact DBSCAN in linear memory. No list of neighbours is kept, and core points are joined by union-find.

Once all the core points of a leaf are joined, one is the leaf's representative, and most pairs need no distance.
"""

from itertools import pairwise

import numpy as np

from warehouse.engine.arrays import Flags, Floats, Integers
from warehouse.engine.compiled import ZERO, in_parallel, kernel
from warehouse.errors import OptionError
from warehouse.mining.clusters.density import kdtree
from warehouse.mining.clusters.density.duplicates import merge_duplicates
from warehouse.mining.clusters.density.kdtree import IS_COMPACT, START, STOP, SUBTREE_END, Tree, reduced_distance

NO_CORE, NOT_JOINED = -2, -1  # in place of a representative: the leaf has no cluster, or may have several


def label_points(points: Floats, power: float, eps: float, min_points: int, threads: int) -> tuple[Integers, Flags]:
    """For each of the (features, points): its cluster, or -1 for noise, and whether it is a core point."""
    with np.errstate(all="ignore"):
        radius = eps if power == np.inf else float(np.float64(eps) ** power)
    if eps and not 0 < radius < np.inf:
        raise OptionError("eps", f"{eps:g} is too far from 1 to compute with. Scale the columns.")
    points, weights, inverse = merge_duplicates(points)
    tree, order = kdtree.build_tree(points.T.copy(), power, radius)
    weights = weights[order] if weights.max() > 1 else weights
    count, node_count = len(order), len(tree.nodes)
    leaves = np.flatnonzero(tree.nodes[:, SUBTREE_END] == np.arange(1, node_count + 1))
    threads = min(threads, 1 + count // 4000)
    labels, is_core = np.empty(count, np.int64), np.zeros(count, np.bool_)
    parents, representatives = np.arange(count), np.full(node_count, NO_CORE)

    def scratch() -> Integers:
        return np.empty(len(leaves) + 1, np.int64)

    def link(part: Integers, first: int, last: int) -> None:
        _link(tree, part, first, last, is_core, parents, representatives, scratch())

    parts = np.array_split(leaves, 8 * threads)
    in_parallel(lambda part: _mark_cores(tree, weights, part, min_points, is_core, scratch()), parts, threads)
    # Each thread links the points within its own range of leaves. Links between ranges are made afterwards.
    ranges = [part for part in np.array_split(leaves, threads) if part.size]
    in_parallel(lambda part: link(part, int(part[0]), node_count), ranges, threads)
    for previous, part in pairwise(ranges):
        link(part, 0, int(previous[-1]) + 1)
    _label_cores(parents, is_core, labels)
    in_parallel(lambda part: _attach_borders(tree, part, is_core, representatives, labels, scratch()), parts, threads)

    unsorted_labels, unsorted_is_core = np.empty_like(labels), np.empty_like(is_core)
    unsorted_labels[order], unsorted_is_core[order] = labels, is_core
    return unsorted_labels[inverse], unsorted_is_core[inverse]


@kernel(_nrt=False)
def _mark_cores(
    tree: Tree, weights: Integers, leaves: Integers, min_points: int, is_core: Flags, near_leaves: Integers
) -> None:
    nodes = tree.nodes
    for leaf in leaves:
        start, stop, is_compact = nodes[leaf, START], nodes[leaf, STOP], nodes[leaf, IS_COMPACT]
        near_count = -1  # the nearby leaves are looked up only when a point needs them
        leaf_weight = 0
        for point in range(start, stop):
            leaf_weight += weights[point]
        for point in range(start, stop):
            count = leaf_weight if is_compact else _count_neighbors(tree, weights, point, start, stop, min_points)
            if count < min_points and near_count < 0:
                near_count = kdtree.find_near_leaves(tree, leaf, ZERO, len(nodes), near_leaves)
            for index in range(near_count):
                if count >= min_points:
                    break
                other = near_leaves[index]
                if other != leaf and kdtree.is_near_leaf(tree, point, other):
                    count += _count_neighbors(tree, weights, point, nodes[other, START], nodes[other, STOP], min_points)
            is_core[point] = count >= min_points


@kernel(_nrt=False)
def _count_neighbors(tree: Tree, weights: Integers, point: int, start: int, stop: int, enough: int) -> int:
    count = 0
    for other in range(start, stop):
        count += weights[other] * (reduced_distance(tree, point, other) <= tree.radius)
        if count >= enough:
            break
    return count


@kernel(_nrt=False)
def _find_root(parents: Integers, point: int) -> int:
    while parents[point] != point:
        parents[point] = parents[parents[point]]
        point = parents[point]
    return point


@kernel(_nrt=False)
def _link(
    tree: Tree,
    leaves: Integers,
    first: int,
    last: int,
    is_core: Flags,
    parents: Integers,
    representatives: Integers,
    near_leaves: Integers,
) -> None:
    """Joins each leaf's core points to core neighbours, in itself and in earlier leaves from `first` to `last`."""
    nodes = tree.nodes
    for leaf in leaves:
        if leaf < last:
            _link_within(tree, leaf, is_core, parents)
            representatives[leaf] = _representative(tree, leaf, is_core, parents)
        if representatives[leaf] == NO_CORE:
            continue
        for index in range(kdtree.find_near_leaves(tree, leaf, first, min(last, leaf), near_leaves)):
            other = near_leaves[index]
            representative = representatives[other]
            if representative == NO_CORE:
                continue
            for point in range(nodes[leaf, START], nodes[leaf, STOP]):
                if not is_core[point]:
                    continue
                if representative >= 0 and _find_root(parents, point) == _find_root(parents, representative):
                    if representatives[leaf] >= 0:
                        break
                elif kdtree.is_near_leaf(tree, point, other):
                    _join(tree, point, nodes[other, START], nodes[other, STOP], representative >= 0, is_core, parents)
        if representatives[leaf] == NOT_JOINED:
            representatives[leaf] = _representative(tree, leaf, is_core, parents)


@kernel(_nrt=False)
def _link_within(tree: Tree, leaf: int, is_core: Flags, parents: Integers) -> None:
    start, stop = tree.nodes[leaf, START], tree.nodes[leaf, STOP]
    while start < stop and not is_core[start]:
        start += 1
    all_joined = True  # whether the core points so far are all joined
    for point in range(start + 1, stop):
        if is_core[point]:
            all_joined &= _join(tree, point, start, point, all_joined, is_core, parents)


@kernel(_nrt=False)
def _join(tree: Tree, point: int, start: int, stop: int, only_first: bool, is_core: Flags, parents: Integers) -> bool:
    """Joins a point to its core neighbours in a range, or only to the first. Says whether there was any."""
    joined = False
    for other in range(start, stop):
        if reduced_distance(tree, point, other) <= tree.radius and is_core[other]:
            root, other_root = _find_root(parents, point), _find_root(parents, other)
            parents[max(root, other_root)] = min(root, other_root)
            joined = True
            if only_first:
                break
    return joined


@kernel(_nrt=False)
def _representative(tree: Tree, leaf: int, is_core: Flags, parents: Integers) -> int:
    representative = NO_CORE
    for point in range(tree.nodes[leaf, START], tree.nodes[leaf, STOP]):
        if is_core[point]:
            root = _find_root(parents, point)
            if representative not in (NO_CORE, root):
                return NOT_JOINED
            representative = root
    return representative


@kernel(_nrt=False)
def _label_cores(parents: Integers, is_core: Flags, labels: Integers) -> None:
    """Labels the core points. A parent always comes before its child, so it is labelled first."""
    clusters = 0
    for point in range(len(parents)):
        if not is_core[point]:
            labels[point] = -1
        elif parents[point] == point:
            labels[point] = clusters
            clusters += 1
        else:
            labels[point] = labels[parents[point]]


@kernel(_nrt=False)
def _attach_borders(
    tree: Tree, leaves: Integers, is_core: Flags, representatives: Integers, labels: Integers, near_leaves: Integers
) -> None:
    """Gives each border point the cluster of its nearest core neighbour."""
    nodes = tree.nodes
    for leaf in leaves:
        near_count = -1
        for point in range(nodes[leaf, START], nodes[leaf, STOP]):
            if is_core[point]:
                continue
            if near_count < 0:
                near_count = kdtree.find_near_leaves(tree, leaf, ZERO, len(nodes), near_leaves)
            best, nearest = tree.radius, -1
            for index in range(near_count):
                near_leaf = near_leaves[index]
                if representatives[near_leaf] == NO_CORE or not kdtree.is_near_leaf(tree, point, near_leaf):
                    continue
                for other in range(nodes[near_leaf, START], nodes[near_leaf, STOP]):
                    distance = reduced_distance(tree, point, other)
                    if is_core[other] and distance <= best and (distance < best or _precedes(tree, other, nearest)):
                        best, nearest = distance, other
            if nearest >= 0:
                labels[point] = labels[nearest]


@kernel(_nrt=False)
def _precedes(tree: Tree, point: int, other: int) -> bool:
    """Breaks a tie by the points' values, since their indexes depend on the order of the rows."""
    if other >= 0:
        for j in range(tree.points.shape[1]):
            if tree.points[point, j] != tree.points[other, j]:
                return bool(tree.points[point, j] < tree.points[other, j])
    return True
