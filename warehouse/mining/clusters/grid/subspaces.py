"""CLIQUE's search: dense units in every subspace, joined into clusters and described by boxes.

A subspace is a set of columns, and a unit is one cell of the grid over those columns.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.spatial import KDTree

from warehouse.engine.arrays import Floats, Integers
from warehouse.errors import DataError
from warehouse.mining.clusters.grid.cells import Grid, connected_components

MAX_SUBSPACES = 2000
MAX_MEMBERSHIPS = 100_000_000
MAX_BOXES = 20  # in a description, which every member of the cluster carries

Box = list[range]  # the coordinates that it covers along each column of a subspace


@dataclass(frozen=True)
class Cluster:
    subspace: tuple[int, ...]  # the indexes of its columns
    units: Integers  # (columns of the subspace, units): their coordinates
    rows: Integers


def find_clusters(coordinates: Integers, size: int, min_counts: list[int]) -> list[Cluster]:
    """Every cluster of dense units. `coordinates` is (columns, rows), and starts with `size` in an unusable row.

    `min_counts` has the rows that make a unit dense in one column, in two, and so on as far as the search goes.
    """
    clusters: list[Cluster] = []
    usable_rows = np.flatnonzero(coordinates[0] < size)
    root = Cluster((), np.zeros((0, 1), np.int64), usable_rows)
    memberships = 0
    search = _dense_subspaces(coordinates, size, min(min_counts), len(min_counts), root, np.zeros_like(usable_rows))
    for count, (dense, unit_of_row) in enumerate(search):
        memberships += dense.rows.size
        if count >= MAX_SUBSPACES or memberships > MAX_MEMBERSHIPS:
            raise DataError(
                f"There are more than {MAX_SUBSPACES:,} dense subspaces or {MAX_MEMBERSHIPS:,} memberships. "
                "Raise density, set max_dimensions, or name fewer columns."
            )
        is_dense = np.bincount(unit_of_row) >= min_counts[len(dense.subspace) - 1]
        labels = np.zeros(is_dense.size, np.int64)  # 0 for the units that were kept only to grow the search
        sharing_a_face = KDTree(dense.units.T[is_dense]).query_pairs(1, p=1, output_type="ndarray")
        labels[is_dense] = 1 + connected_components(is_dense.sum(), [sharing_a_face.T])
        parts = zip(_split(dense.units, labels)[1:], _split(dense.rows, labels[unit_of_row])[1:], strict=True)
        clusters += [Cluster(dense.subspace, units, rows) for units, rows in parts]
    return clusters


def _split(values: Integers, labels: Integers) -> list[Integers]:
    """A part for each label, along the last axis."""
    return np.split(values[..., labels.argsort(kind="stable")], np.bincount(labels).cumsum()[:-1], axis=-1)


def _dense_subspaces(
    coordinates: Integers, size: int, min_count: int, max_dimensions: int, parent: Cluster, unit_of_row: Integers
) -> Iterator[tuple[Cluster, Integers]]:
    """Depth first, the dense units of each subspace that adds later columns. As in Apriori, only dense units grow."""
    if len(parent.subspace) == max_dimensions:
        return
    offsets = unit_of_row * size
    for column in range(max(parent.subspace, default=-1) + 1, len(coordinates)):
        child_unit_of_row = offsets + coordinates[column][parent.rows]
        is_dense = np.bincount(child_unit_of_row) >= min_count
        if is_dense.any():
            parent_units, last_coordinates = np.divmod(np.flatnonzero(is_dense), size)
            in_dense_unit = is_dense[child_unit_of_row]
            units = np.vstack([parent.units[:, parent_units], last_coordinates])
            child = Cluster((*parent.subspace, column), units, parent.rows[in_dense_unit])
            renumbered = (is_dense.cumsum() - 1)[child_unit_of_row[in_dense_unit]]
            yield child, renumbered
            yield from _dense_subspaces(coordinates, size, min_count, max_dimensions, child, renumbered)


def only_maximal(clusters: list[Cluster]) -> list[Cluster]:
    """Leaves out each cluster that contains the projection of a cluster in more columns."""
    projections = {
        (cluster.subspace[:axis] + cluster.subspace[axis + 1 :], tuple(np.delete(cluster.units[:, 0], axis)))
        for cluster in clusters
        for axis in range(len(cluster.subspace))
    }
    return [
        cluster
        for cluster in clusters
        if not any((cluster.subspace, tuple(unit)) in projections for unit in cluster.units.T)
    ]


def cover(units: Integers) -> list[Box]:
    """A greedy cover of the units by maximal boxes, largest first, without redundant boxes."""
    all_units = set(map(tuple, units.T.tolist()))
    boxes: list[tuple[Box, set[tuple[int, ...]]]] = []
    covered = Counter[tuple[int, ...]]()  # by how many boxes
    for unit in sorted(all_units):
        if unit in covered:
            continue
        box = [range(coordinate, coordinate + 1) for coordinate in unit]
        for axis in range(len(box)):
            while all_units.issuperset(product(*box[:axis], [box[axis].stop], *box[axis + 1 :])):
                box[axis] = range(box[axis].start, box[axis].stop + 1)
            while all_units.issuperset(product(*box[:axis], [box[axis].start - 1], *box[axis + 1 :])):
                box[axis] = range(box[axis].start - 1, box[axis].stop)
        boxes.append((box, set(product(*box))))
        covered.update(boxes[-1][1])
    needed = []
    for box, box_units in sorted(boxes, key=lambda each: len(each[1])):
        if all(covered[unit] > 1 for unit in box_units):
            covered.subtract(box_units)
        else:
            needed.append((box, box_units))
    return [box for box, _ in sorted(needed, key=lambda each: -len(each[1]))]


def describe(cluster: Cluster, grid: Grid) -> str:
    """Such as `20 ≤ age < 30 and 1,500 ≤ spend < 2,000`."""

    def bounds(column: int, extent: range) -> str:
        name, width = grid.features.columns[column], grid.span[column] / grid.size
        if not width:
            return f"{name} = {grid.low[column]:g}"
        decimals = max(0, 1 - int(np.floor(np.log10(width))))
        low, high = (f"{grid.low[column] + width * edge:z,.{decimals}f}" for edge in (extent.start, extent.stop))
        return f"{low} ≤ {name} {'≤' if extent.stop == grid.size else '<'} {high}"

    boxes = cover(cluster.units)
    texts = [" and ".join(map(bounds, cluster.subspace, box)) for box in boxes[:MAX_BOXES]]
    rest = f" or {len(boxes) - MAX_BOXES:,} more" if boxes[MAX_BOXES:] else ""
    return texts[0] if len(texts) == 1 else " or ".join(f"({text})" for text in texts) + rest


def bounding_box(cluster: Cluster, grid: Grid) -> Floats:
    """The lower and then the upper bounds, along every column of the grid."""
    corners = np.tile([0, grid.size], (len(grid.shape), 1))
    corners[list(cluster.subspace)] = np.column_stack([cluster.units.min(axis=1), cluster.units.max(axis=1) + 1])
    return grid.lower_edges(corners).T.ravel()
