"""Scaling of Arrow vectors, as the UDFs do it."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


def floats(vector: pa.Array | pa.ChunkedArray) -> Floats:
    """Doubles as an array, with NaN for NULL."""
    values: Floats = vector.to_numpy(zero_copy_only=False)
    return values


def matrix(lists: pa.ChunkedArray, width: int) -> Floats:
    """Lists of `width` doubles, none of them NULL itself, as the rows of a matrix."""
    array = lists.chunk(0) if lists.num_chunks == 1 else lists.combine_chunks()
    return floats(array.flatten()).reshape(-1, width)


def row_type(width: int) -> str:
    """How a UDF takes several doubles at once. DuckDB packs a struct for free, but an array value by value."""
    return f"struct({', '.join(f'x{place + 1} double' for place in range(width))})"


def fields(rows: pa.ChunkedArray) -> Floats:
    """Values of a `row_type` as a matrix, with a row per field."""
    return np.array([floats(field) for field in rows.chunk(0).flatten()])


def scaled(values: Floats, center: Floats, spread: Floats) -> Floats:
    """How many spreads each value lies above its centre. With no spread, that is 0."""
    with np.errstate(all="ignore"):
        result = values - center
        result /= np.where(spread == 0, np.inf, spread)
    result += 0.0  # no negative zero
    return result


def nullable(values: Floats) -> pa.Array:
    """Doubles for SQL, with NULL for what is not finite."""
    finite = np.isfinite(values)
    return pa.array(values, mask=None if finite.all() else ~finite)


def rescale(value: pa.ChunkedArray, center: pa.ChunkedArray, spread: pa.ChunkedArray) -> pa.Array:
    """The UDF `rescale(value, center, spread)`."""
    return nullable(scaled(floats(value), floats(center), floats(spread)))
