"""Exact DBSCAN in linear memory: no list of neighbours is ever kept, and core points join by union-find."""

from itertools import pairwise
from typing import Any

import numpy as np

from warehouse.mining.clusters.tree import AFTER, START, STOP, TIGHT, Tree, distance, grow, near_leaves, touches
from warehouse.mining.compiled import in_parallel, kernel
from warehouse.mining.scaling.vectors import Flags, Floats, Integers

ROOT: Any = np.int64(0)  # a plain 0 would have its callee compiled twice
NO_CORE, SEVERAL = -2, -1  # what stands for a leaf when no one core point can


def connect_by_tree(
    points: Floats, weights: Integers, power: float, reach: float, min_points: int, threads: int
) -> tuple[Integers, Flags]:
    """For each point its cluster, or -1 for noise, and whether it is a core point."""
    tree, order = grow(np.array(points.T, order="C"), power, reach)
    weights = weights[order] if weights.max() > 1 else weights
    count, total = len(order), len(tree.nodes)
    leaves = np.flatnonzero(tree.nodes[:, AFTER] == np.arange(1, total + 1))
    threads = min(threads, 1 + count // 4000)
    labels, core = np.empty(count, np.int64), np.zeros(count, np.bool_)
    parents, speakers = np.arange(count), np.full(total, NO_CORE)

    def scratch() -> Integers:
        return np.empty(len(leaves) + 1, np.int64)

    def link(part: Integers, first: int, last: int) -> None:
        _link(tree, part, first, last, core, parents, speakers, scratch())

    pieces = np.array_split(leaves, 8 * threads)
    in_parallel(lambda part: _mark_cores(tree, weights, part, min_points, core, scratch()), pieces, threads)
    # Threads link the points within their own stretch of leaves. The seams are closed afterwards.
    stretches = [part for part in np.array_split(leaves, threads) if part.size]
    in_parallel(lambda part: link(part, int(part[0]), total), stretches, threads)
    for before, part in pairwise(stretches):
        link(part, 0, int(before[-1]) + 1)
    _number(parents, core, labels)
    in_parallel(lambda part: _attach_borders(tree, part, core, speakers, labels, scratch()), pieces, threads)

    in_place, core_in_place = np.empty_like(labels), np.empty_like(core)
    in_place[order], core_in_place[order] = labels, core
    return in_place, core_in_place


@kernel(_nrt=False)
def _mark_cores(tree: Tree, weights: Integers, leaves: Integers, min_points: int, core: Flags, found: Integers) -> None:
    nodes = tree.nodes
    for leaf in leaves:
        start, stop = nodes[leaf, START], nodes[leaf, STOP]
        near = -1  # the leaves around are looked up only once a point needs them
        held = 0
        for point in range(start, stop):
            held += weights[point]
        for point in range(start, stop):
            count = held if nodes[leaf, TIGHT] else _within(tree, weights, point, start, stop, min_points)
            if count < min_points and near < 0:
                near = near_leaves(tree, leaf, ROOT, len(nodes), found)
            for place in range(near):
                if count >= min_points:
                    break
                other = found[place]
                if other != leaf and touches(tree, point, other):
                    count += _within(tree, weights, point, nodes[other, START], nodes[other, STOP], min_points)
            core[point] = count >= min_points


@kernel(_nrt=False)
def _within(tree: Tree, weights: Integers, point: int, start: int, stop: int, enough: int) -> int:
    count = 0
    for other in range(start, stop):
        count += weights[other] * (distance(tree, point, other) <= tree.reach)
        if count >= enough:
            break
    return count


@kernel(_nrt=False)
def _root(parents: Integers, point: int) -> int:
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
    core: Flags,
    parents: Integers,
    speakers: Integers,
    found: Integers,
) -> None:
    """Joins each leaf's core points to those in reach, in itself and in earlier leaves from `first` to `last`.

    Once a leaf's core points are all joined, one speaks for them, and most pairs need no look.
    """
    nodes = tree.nodes
    for leaf in leaves:
        if leaf < last:
            _link_within(tree, leaf, core, parents)
            speakers[leaf] = _speaker(tree, leaf, core, parents)
        if speakers[leaf] == NO_CORE:
            continue
        for place in range(near_leaves(tree, leaf, first, min(last, leaf), found)):
            other = found[place]
            if speakers[other] == NO_CORE:
                continue
            for point in range(nodes[leaf, START], nodes[leaf, STOP]):
                if not core[point]:
                    continue
                if speakers[other] >= 0 and _root(parents, point) == _root(parents, speakers[other]):
                    if speakers[leaf] >= 0:
                        break
                elif touches(tree, point, other):
                    _join(tree, point, nodes[other, START], nodes[other, STOP], speakers[other] >= 0, core, parents)
        if speakers[leaf] == SEVERAL:
            speakers[leaf] = _speaker(tree, leaf, core, parents)


@kernel(_nrt=False)
def _link_within(tree: Tree, leaf: int, core: Flags, parents: Integers) -> None:
    start, stop = tree.nodes[leaf, START], tree.nodes[leaf, STOP]
    while start < stop and not core[start]:
        start += 1
    whole = True  # whether the core points so far are all joined
    for point in range(start + 1, stop):
        if core[point]:
            whole &= _join(tree, point, start, point, whole, core, parents)


@kernel(_nrt=False)
def _join(tree: Tree, point: int, start: int, stop: int, once: bool, core: Flags, parents: Integers) -> bool:
    """Joins a point to the core points in reach, or to the first of them. Says whether there was any."""
    joined = False
    for other in range(start, stop):
        if distance(tree, point, other) <= tree.reach and core[other]:
            one, another = _root(parents, point), _root(parents, other)
            parents[max(one, another)] = min(one, another)
            joined = True
            if once:
                break
    return joined


@kernel(_nrt=False)
def _speaker(tree: Tree, leaf: int, core: Flags, parents: Integers) -> int:
    speaker = NO_CORE
    for point in range(tree.nodes[leaf, START], tree.nodes[leaf, STOP]):
        if core[point]:
            root = _root(parents, point)
            if speaker not in (NO_CORE, root):
                return SEVERAL
            speaker = root
    return speaker


@kernel(_nrt=False)
def _number(parents: Integers, core: Flags, labels: Integers) -> None:
    """A parent always comes before its child, so it is numbered first."""
    clusters = 0
    for point in range(len(parents)):
        if not core[point]:
            labels[point] = -1
        elif parents[point] == point:
            labels[point] = clusters
            clusters += 1
        else:
            labels[point] = labels[parents[point]]


@kernel(_nrt=False)
def _attach_borders(
    tree: Tree, leaves: Integers, core: Flags, speakers: Integers, labels: Integers, found: Integers
) -> None:
    """Gives each other point the cluster of the nearest core point in reach."""
    nodes = tree.nodes
    for leaf in leaves:
        near = -1
        for point in range(nodes[leaf, START], nodes[leaf, STOP]):
            if core[point]:
                continue
            if near < 0:
                near = near_leaves(tree, leaf, ROOT, len(nodes), found)
            least, nearest = tree.reach, -1
            for place in range(near):
                box = found[place]
                if speakers[box] == NO_CORE or not touches(tree, point, box):
                    continue
                for other in range(nodes[box, START], nodes[box, STOP]):
                    apart = distance(tree, point, other)
                    if core[other] and apart <= least and (apart < least or _precedes(tree, other, nearest)):
                        least, nearest = apart, other
            if nearest >= 0:
                labels[point] = labels[nearest]


@kernel(_nrt=False)
def _precedes(tree: Tree, point: int, other: int) -> bool:
    """Breaks a tie by the points' values, since their order is that of the rows."""
    if other >= 0:
        for j in range(tree.points.shape[1]):
            if tree.points[point, j] != tree.points[other, j]:
                return bool(tree.points[point, j] < tree.points[other, j])
    return True
