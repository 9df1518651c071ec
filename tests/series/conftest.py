import numpy as np
import pyarrow as pa
import pytest


@pytest.fixture(scope="module")
def wh(tmp_path_factory):
    from warehouse import Warehouse

    return Warehouse(tmp_path_factory.mktemp("series"))


@pytest.fixture
def mine(wh):
    """Mines arrays as series 0, 1, … over steps 0, 1, …; gives the result's columns."""

    def mine(method, *series, **options):
        table = pa.table(
            {
                "s": np.repeat(np.arange(len(series)), [len(each) for each in series]),
                "t": np.concatenate([np.arange(len(each)) for each in series]),
                "v": np.concatenate(series, dtype=float),
            }
        )
        found = wh.mine(method, table, time="t", value="v", series="s", **options).to_arrow_table()
        return {name: found[name].to_numpy() for name in found.column_names}

    return mine


@pytest.fixture
def airline(datasets):
    return np.loadtxt(datasets / "timeseries/airline-passengers.csv", delimiter=",", skiprows=1, usecols=1)
