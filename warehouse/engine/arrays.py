"""Moves columns between NumPy and Arrow.

pyarrow's own `array`, `table` and `to_numpy` import pandas wherever it is installed, which takes longer than a small
job does. Buffers and DLPack do not.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


def to_arrow(values: NDArray[Any] | Sequence[Any], nulls: NDArray[np.bool_] | None = None) -> pa.Array:
    """Numbers, truth values or text as an Arrow array, NULL wherever `nulls` is true. Numbers are not copied.

    >>> to_arrow([1.5, 2], np.array([False, True])).to_pylist(), to_arrow(["é", ""]).to_pylist()
    ([1.5, None], ['é', ''])
    """
    validity = None if nulls is None else _bits(~nulls)
    if len(values) and isinstance(values[0], str):
        encoded = [each.encode() for each in values]
        offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
        buffers = [validity, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
        return pa.Array.from_buffers(pa.string(), len(encoded), buffers)
    array = np.ascontiguousarray(values)
    data = _bits(array) if array.dtype == np.bool_ else pa.py_buffer(array)
    return pa.Array.from_buffers(pa.from_numpy_dtype(array.dtype), len(array), [validity, data])


def to_lists(values: NDArray[Any] | pa.Array, lengths: NDArray[Any] | Sequence[int]) -> pa.Array:
    """Splits values into lists of these lengths.

    >>> to_lists(np.arange(3), [2, 0, 1]).to_pylist()
    [[0, 1], [], [2]]
    """
    offsets = to_arrow(np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]))
    return pa.LargeListArray.from_arrays(offsets, values if isinstance(values, pa.Array) else to_arrow(values))


def to_table(columns: Mapping[str, Any]) -> pa.Table:
    """Each column is an Arrow array already, or what `to_arrow` takes."""
    is_arrow = pa.Array | pa.ChunkedArray
    return pa.table({name: each if isinstance(each, is_arrow) else to_arrow(each) for name, each in columns.items()})


def to_numpy(column: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """Numbers or truth values as a read-only array, not copied if they are in one piece. With NULLs, as floats and NaN.

    >>> to_numpy(to_arrow([1, 2], np.array([True, False]))).tolist(), to_numpy(to_arrow([True])).tolist()
    ([nan, 2.0], [True])
    """
    if isinstance(column, pa.ChunkedArray):
        column = (
            column.chunk(0) if column.num_chunks == 1 else pa.concat_arrays([pa.nulls(0, column.type), *column.chunks])
        )
    if pa.types.is_boolean(column.type):
        flags = to_numpy(column.cast(pa.uint8()))
        return flags if column.null_count else flags.view(np.bool_)
    if not column.null_count:
        return np.from_dlpack(column)
    values = pa.Array.from_buffers(column.type, len(column), [None, column.buffers()[1]], offset=column.offset)
    return np.where(to_numpy(column.is_valid()), np.from_dlpack(values), np.nan)


def to_columns(table: pa.Table | pa.RecordBatch) -> list[NDArray[Any]]:
    return [to_numpy(column) for column in table.columns]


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


def finite_or_null(values: Floats) -> pa.Array:
    """Doubles for SQL, with NULL for what is not finite."""
    finite = np.isfinite(values)
    return to_arrow(values, None if finite.all() else ~finite)


def largest_first(labels: Integers) -> NDArray[np.int32]:
    """Renumbers labels from 0 by how often they occur, and then by their first place. Negative ones stay as they are.

    >>> largest_first(np.array([7, -1, -1, -1, 3, 3, 5])).tolist()
    [1, -1, -1, -1, 0, 0, 2]
    """
    distinct, first, inverse, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    numbers = np.argsort(np.lexsort((first, -sizes, distinct < 0)))
    return np.where(labels < 0, labels, numbers[inverse]).astype(np.int32)


def _bits(flags: NDArray[np.bool_]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))
