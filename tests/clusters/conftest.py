import numpy as np
import pyarrow as pa
import pytest


@pytest.fixture
def mine(wh):
    """Clusters the rows of a matrix, as columns x0, x1, …, and gives the result's columns."""

    def mine(method, points, warehouse=wh, **options):
        columns = {f"x{place}": column for place, column in enumerate(np.asarray(points, float).T)}
        rows = warehouse.mine(method, pa.table(columns), columns=list(columns), **options).to_arrow_table()
        return {name: rows[name].to_numpy() for name in rows.column_names}

    return mine


@pytest.fixture
def blobs():
    """Gaussian blobs of deviation 1 whose centres are far apart, and the blob of each point."""

    def blobs(rows, k, width=2, seed=0):
        random = np.random.default_rng(seed)
        centers = random.normal(size=(k, width)) + 20 * np.array([random.permutation(k) for _ in range(width)]).T
        blob = random.integers(k, size=rows)
        return centers[blob] + random.normal(size=(rows, width)), blob

    return blobs


@pytest.fixture
def same_partition():
    return lambda some, others: len(set(zip(some, others, strict=True))) == len(set(some)) == len(set(others))
