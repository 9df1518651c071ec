"""The array arithmetic of scaling."""

import numpy as np
import pyarrow as pa

from warehouse.engine.arrays import Floats, finite_or_null, to_numpy
from warehouse.errors import DataError
from warehouse.mining.scaling.statistics import MAX_MAGNITUDE


def center_and_spread(values: Floats, scale: str) -> tuple[float, float]:
    """The minimum and the range for `minmax`, or else the mean and the standard deviation."""
    low, high = values.min(), values.max()
    return (low, high - low) if scale == "minmax" or low == high else (values.mean(), values.std())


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


def require_computable(function: str, values: Floats) -> None:
    if np.abs(values).max(initial=0) > MAX_MAGNITUDE:
        raise DataError(f"{function} cannot compute with values beyond ±{MAX_MAGNITUDE:g}.")


def normalize_fit(groups: pa.ChunkedArray, scales: pa.ChunkedArray) -> pa.Array:
    """The UDF `normalize_fit(values, scale)`: what `rescale` takes to give min-max values or z-scores."""
    fitted = np.full((2, len(groups)), np.nan)
    for index, (group, scale) in enumerate(zip(groups, scales.to_pylist(), strict=True)):
        if scale not in ("minmax", "zscore"):
            given = "NULL" if scale is None else repr(scale)
            raise DataError(f"normalize_fit takes the scale 'minmax' or 'zscore' (got {given}).")
        values = to_numpy(group.values) if group.is_valid else np.zeros(0)
        if (finite := np.sort(values[np.isfinite(values)])).size:  # sorted, so that their order changes no digit
            require_computable("normalize_fit", finite)
            fitted[:, index] = center_and_spread(finite, scale)
    return pa.StructArray.from_arrays([finite_or_null(each) for each in fitted], ["center", "spread"])
