"""The array arithmetic of scaling, and the conversions between NumPy and the Arrow vectors of UDFs."""

import numpy as np
import pyarrow as pa

from warehouse.engine.arrays import Floats, to_arrow, to_numpy


def lists_to_matrix(lists: pa.ChunkedArray, width: int) -> Floats:
    """Lists of `width` doubles, as a (lists, width) matrix. No list may be NULL; a NULL value becomes NaN."""
    array = lists.chunk(0) if lists.num_chunks == 1 else lists.combine_chunks()
    return to_numpy(array.flatten()).reshape(-1, width)


def struct_type(width: int) -> str:
    """How a UDF takes several doubles at once. DuckDB passes a struct without copying, but copies an array."""
    return f"struct({', '.join(f'x{index + 1} double' for index in range(width))})"


def structs_to_matrix(rows: pa.ChunkedArray) -> Floats:
    """Values of a `struct_type` as a (fields, rows) matrix."""
    return np.array([to_numpy(field) for field in rows.chunk(0).flatten()])


def scaled(values: Floats, center: Floats, spread: Floats) -> Floats:
    """(values - center) / spread, or 0 where the spread is 0."""
    with np.errstate(all="ignore"):
        result = values - center
        result /= np.where(spread == 0, np.inf, spread)
    result += 0.0  # no negative zero
    return result


def finite_or_null(values: Floats) -> pa.Array:
    """Doubles for SQL, with NULL for what is not finite."""
    finite = np.isfinite(values)
    return to_arrow(values, None if finite.all() else ~finite)


def rescale(value: pa.ChunkedArray, center: pa.ChunkedArray, spread: pa.ChunkedArray) -> pa.Array:
    """The UDF `rescale(value, center, spread)`."""
    return finite_or_null(scaled(to_numpy(value), to_numpy(center), to_numpy(spread)))
