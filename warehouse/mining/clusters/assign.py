"""The UDFs that give each row its nearest centre."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from warehouse.errors import DataError
from warehouse.mining.clusters import plain
from warehouse.mining.clusters.lloyd import arithmetic
from warehouse.mining.clusters.space import Space
from warehouse.mining.scaling.vectors import Flags, Floats, Integers, fields, matrix

ASSIGNMENT = "struct(cluster integer, distance double)"

Finder = Callable[[Floats], tuple[Integers, Floats]]


def finder(space: Space, centers: Floats, rows: int) -> Finder:
    """What finds, for points, the place of the nearest centre and its distance. It will see `rows` in all."""
    if space.metric == "euclidean":
        nearest = arithmetic(rows, centers.shape[1], len(centers)).nearest

        def find(points: Floats) -> tuple[Integers, Floats]:
            places, squares = nearest(points, centers)
            return places, np.sqrt(squares)
    else:

        def find(points: Floats) -> tuple[Integers, Floats]:
            distances = space.distances(centers, points)
            return distances.argmin(axis=0), distances.min(axis=0)

    return find


def assigner(space: Space, centers: Floats, numbers: Integers, rows: int) -> Callable[[pa.ChunkedArray], pa.Array]:
    """The UDF of a fitted model: from a struct of a row's values to its cluster and distance."""
    find = finder(space, space.points(centers), rows)

    def assign(vectors: pa.ChunkedArray) -> pa.Array:
        values = fields(vectors)
        usable = np.asarray(np.isfinite(values).all(axis=0))
        places, distances = find(space.points(values if usable.all() else np.where(usable, values, 0)))
        return _assignments(numbers[places], distances, ~usable)

    return assign


def nearest_center(points: pa.ChunkedArray, centers: pa.ChunkedArray) -> pa.Array:
    """The UDF `nearest_center(point, centers)`: the place of the nearest, from 0, and its Euclidean distance."""
    points, centers = points.combine_chunks(), centers.combine_chunks()
    places, squares = np.zeros(len(points), np.int64), np.full(len(points), np.nan)
    known = points.is_valid().to_numpy(zero_copy_only=False)
    # The centres are mostly the same for every row, and then all rows are done at once.
    same = centers[1:].equals(centers[:-1])
    for rows in [np.flatnonzero(known)] if same else np.flatnonzero(known)[:, None]:
        if rows.size and (choices := centers[rows[0]].values):
            lists = pa.chunked_array([choices, points.take(rows)])
            widths = lists.combine_chunks().value_lengths().unique().to_pylist()
            if len(widths) > 1 or not widths[0]:
                raise DataError("nearest_center takes a point and centres that all have the same length.")
            both = matrix(lists, widths[0]).T
            with np.errstate(all="ignore"):
                places[rows], squares[rows] = plain.nearest(both[:, len(choices) :], both[:, : len(choices)])
    return _assignments(places, np.sqrt(squares), ~np.isfinite(squares))


def _assignments(clusters: Integers, distances: Floats, unusable: Flags) -> pa.Array:
    fields = [pa.array(clusters.astype(np.int32)), pa.array(distances)]
    mask = pa.array(unusable) if unusable.any() else None
    return pa.StructArray.from_arrays(fields, ["cluster", "distance"], mask=mask)
