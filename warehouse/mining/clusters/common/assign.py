"""Assigns points to their nearest centre, in memory and as UDFs."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from warehouse.engine.arrays import Flags, Floats, Integers, lists_to_matrix, structs_to_matrix, to_arrow, to_numpy
from warehouse.errors import DataError
from warehouse.mining.clusters.common.euclidean import nearest_centers
from warehouse.mining.clusters.common.space import MetricSpace


def assign(space: MetricSpace, points: Floats, centers: Floats) -> tuple[Integers, Floats]:
    """For each point, the index of the nearest centre and the distance to it. Both have a row per feature."""
    if space.metric == "euclidean":
        labels, squared = nearest_centers(points, centers)
        return labels, np.sqrt(squared)
    distances = space.distances(centers, points)
    return distances.argmin(axis=0), distances.min(axis=0)


def assignment_udf(space: MetricSpace, centers: Floats, numbers: Integers) -> Callable[[pa.ChunkedArray], pa.Array]:
    """The UDF of a fitted model: from a struct of a row's unscaled values to its cluster number and distance."""

    def assign_rows(rows: pa.ChunkedArray) -> pa.Array:
        values = structs_to_matrix(rows)
        is_usable = np.asarray(np.isfinite(values).all(axis=0))
        points = space.to_points(values if is_usable.all() else np.where(is_usable, values, 0))
        labels, distances = assign(space, points, centers)
        return _to_structs(numbers[labels], distances, ~is_usable)

    return assign_rows


def nearest_center(points: pa.ChunkedArray, centers: pa.ChunkedArray) -> pa.Array:
    """The UDF `nearest_center(point, centers)`: the index of the nearest, from 0, and its Euclidean distance."""
    points, centers = points.combine_chunks(), centers.combine_chunks()
    labels, squared = np.zeros(len(points), np.int64), np.full(len(points), np.nan)
    non_null = np.flatnonzero(to_numpy(points.is_valid()))
    # Usually every row has the same centres, and then all rows are one batch.
    for rows in [non_null] if centers[1:].equals(centers[:-1]) else non_null[:, None]:
        if rows.size and (candidates := centers[rows[0]].values):
            lists = pa.chunked_array([candidates, points.take(to_arrow(rows))])
            widths = lists.combine_chunks().value_lengths().unique().to_pylist()
            if len(widths) > 1 or not widths[0]:
                raise DataError("nearest_center takes a point and centres that all have the same length.")
            center_values, point_values = np.hsplit(lists_to_matrix(lists, widths[0]).T.copy(), [len(candidates)])
            if not np.isnan(center_values).any():
                labels[rows], squared[rows] = nearest_centers(point_values, center_values)
    return _to_structs(labels, np.sqrt(squared), ~np.isfinite(squared))


def _to_structs(clusters: Integers, distances: Floats, is_null: Flags) -> pa.Array:
    fields = [to_arrow(clusters.astype(np.int32)), to_arrow(distances)]
    return pa.StructArray.from_arrays(
        fields, ["cluster", "distance"], mask=to_arrow(is_null) if is_null.any() else None
    )
