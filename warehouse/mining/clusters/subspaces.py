"""CLIQUE's search: dense units in every subspace, joined into clusters and described by boxes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from warehouse.errors import DataError
from warehouse.mining.clusters.grid import Grid, components
from warehouse.mining.scaling.vectors import Floats, Integers

MOST_SUBSPACES = 2000
MOST_MEMBERSHIPS = 100_000_000
MOST_BOXES = 20  # in a description, which every member of the cluster carries

Box = list[range]  # the places that it covers along each column of a subspace


@dataclass(frozen=True)
class Cluster:
    subspace: tuple[int, ...]  # the places of its columns
    units: Integers  # a row per column of the subspace
    rows: Integers


def find_clusters(places: Integers, size: int, least: int, most_columns: int) -> list[Cluster]:
    """Every cluster of units that hold `least` rows. `places` has a row per column, and `size` for no place."""
    clusters: list[Cluster] = []
    everything = np.flatnonzero(places[0] < size)
    whole = Cluster((), np.zeros((0, 1), np.int64), everything)
    memberships = 0
    for count, (dense, unit_of_row) in enumerate(_deepen(places, size, least, most_columns, whole, 0 * everything)):
        memberships += dense.rows.size
        if count >= MOST_SUBSPACES or memberships > MOST_MEMBERSHIPS:
            raise DataError(
                f"There are more than {MOST_SUBSPACES:,} dense subspaces or {MOST_MEMBERSHIPS:,} memberships. "
                "Raise density, set max_dimensions, or name fewer columns."
            )
        labels = components(dense.units, corners=False)
        parts = zip(_split(dense.units, labels), _split(dense.rows, labels[unit_of_row]), strict=True)
        clusters += [Cluster(dense.subspace, units, rows) for units, rows in parts]
    return clusters


def _split(things: Integers, labels: Integers) -> list[Integers]:
    """A part for each label, along the last axis."""
    return np.split(things[..., labels.argsort(kind="stable")], np.bincount(labels).cumsum()[:-1], axis=-1)


def _deepen(
    places: Integers, size: int, least: int, most_columns: int, parent: Cluster, unit_of_row: Integers
) -> Iterator[tuple[Cluster, Integers]]:
    """The dense units of each subspace that adds later columns. Only a dense unit can hold a dense unit."""
    if len(parent.subspace) == most_columns:
        return
    scaled_up = unit_of_row * size
    for column in range(max(parent.subspace, default=-1) + 1, len(places)):
        finer = scaled_up + places[column][parent.rows]
        is_dense = np.bincount(finer) >= least
        if is_dense.any():
            within, along = np.divmod(np.flatnonzero(is_dense), size)
            kept = is_dense[finer]
            child = Cluster((*parent.subspace, column), np.vstack([parent.units[:, within], along]), parent.rows[kept])
            renumbered = (is_dense.cumsum() - 1)[finer[kept]]
            yield child, renumbered
            yield from _deepen(places, size, least, most_columns, child, renumbered)


def only_maximal(clusters: list[Cluster]) -> list[Cluster]:
    """Leaves out each cluster that holds the shadow of a cluster in more columns."""
    shadows = {
        (cluster.subspace[:at] + cluster.subspace[at + 1 :], tuple(np.delete(cluster.units[:, 0], at)))
        for cluster in clusters
        for at in range(len(cluster.subspace))
    }
    return [
        cluster
        for cluster in clusters
        if not any((cluster.subspace, tuple(unit)) in shadows for unit in cluster.units.T)
    ]


def cover(units: Integers) -> list[Box]:
    """Few boxes whose union is the units, largest first. Each is grown as far as it goes; needless ones are dropped."""
    inside = set(map(tuple, units.T.tolist()))
    boxes: list[tuple[Box, set[tuple[int, ...]]]] = []
    covered = Counter[tuple[int, ...]]()  # by how many boxes
    for unit in sorted(inside):
        if unit in covered:
            continue
        box = [range(place, place + 1) for place in unit]
        for axis in range(len(box)):
            while inside.issuperset(product(*box[:axis], [box[axis].stop], *box[axis + 1 :])):
                box[axis] = range(box[axis].start, box[axis].stop + 1)
            while inside.issuperset(product(*box[:axis], [box[axis].start - 1], *box[axis + 1 :])):
                box[axis] = range(box[axis].start - 1, box[axis].stop)
        boxes.append((box, set(product(*box))))
        covered.update(boxes[-1][1])
    needed = []
    for box, held in sorted(boxes, key=lambda each: len(each[1])):
        if all(covered[unit] > 1 for unit in held):
            covered.subtract(held)
        else:
            needed.append((box, held))
    return [box for box, _ in sorted(needed, key=lambda each: -len(each[1]))]


def describe(cluster: Cluster, grid: Grid) -> str:
    """Such as `20 ≤ age < 30 and 1,500 ≤ spend < 2,000`."""

    def bounds(column: int, along: range) -> str:
        name, width = grid.features.columns[column], grid.span[column] / grid.size
        if not width:
            return f"{name} = {grid.low[column]:g}"
        decimals = max(0, 1 - int(np.floor(np.log10(width))))
        low, high = (f"{grid.low[column] + width * at:z,.{decimals}f}" for at in (along.start, along.stop))
        return f"{low} ≤ {name} {'≤' if along.stop == grid.size else '<'} {high}"

    boxes = cover(cluster.units)
    texts = [" and ".join(map(bounds, cluster.subspace, box)) for box in boxes[:MOST_BOXES]]
    rest = f" or {len(boxes) - MOST_BOXES:,} more" if boxes[MOST_BOXES:] else ""
    return texts[0] if len(texts) == 1 else " or ".join(f"({text})" for text in texts) + rest


def outline(cluster: Cluster, grid: Grid) -> Floats:
    """The lowest and then the highest edge along every column."""
    corners = np.tile([0, grid.size], (len(grid.shape), 1))
    corners[list(cluster.subspace)] = np.column_stack([cluster.units.min(axis=1), cluster.units.max(axis=1) + 1])
    return grid.edges(corners).T.ravel()
