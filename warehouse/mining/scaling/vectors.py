"""The array arithmetic of scaling."""

import numpy as np
import pyarrow as pa

from warehouse.engine.arrays import Floats, finite_or_null, to_numpy


def scaled(values: Floats, center: Floats, spread: Floats) -> Floats:
    """(values - center) / spread, or 0 where the spread is 0."""
    with np.errstate(all="ignore"):
        result = values - center
        result /= np.where(spread == 0, np.inf, spread)
    result += 0.0  # no negative zero
    return result


def rescale(value: pa.ChunkedArray, center: pa.ChunkedArray, spread: pa.ChunkedArray) -> pa.Array:
    """The UDF `rescale(value, center, spread)`."""
    return finite_or_null(scaled(to_numpy(value), to_numpy(center), to_numpy(spread)))
