"""The stored SQL macros for distances and scaling."""

import duckdb
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import distance

from warehouse.serve.macros import scalar_macros

NUMBER = st.integers(-(10**6), 10**6).map(lambda n: n / 64)
VECTOR = st.lists(NUMBER, min_size=3, max_size=3)
PLACE = st.tuples(st.integers(-89, 89), st.integers(-179, 180)).map(list)
SET = st.frozensets(st.integers(0, 5)).map(sorted)
DISTANCES = {
    "euclidean(a, b)": VECTOR,
    "manhattan(a, b)": VECTOR,
    "chebyshev(a, b)": VECTOR,
    "minkowski(a, b, 3.5)": VECTOR,
    "jaccard_distance(a, b)": SET,
    "haversine(a[1], a[2], b[1], b[2])": PLACE,
}


@pytest.fixture(scope="module")
def value():
    db = duckdb.connect()
    for name, macro in scalar_macros().items():
        db.execute(f"create macro {name}({', '.join(macro.parameters)}) as {macro.body}")

    def value(call, a=None, b=None):
        query = f"select {call} from (select $1::double[] as a, $2::double[] as b)"
        return db.execute(query, [a, b]).fetchall()[0][0]

    return value


@pytest.mark.parametrize("call", DISTANCES)
@given(data=st.data())
def test_the_four_metric_axioms(value, call, data):
    a, b, c = (data.draw(DISTANCES[call]) for _ in range(3))
    apart = value(call, a, b)
    assert apart >= 0
    assert value(call, a, a) == 0
    assert (apart == 0) == (a == b)
    assert apart == pytest.approx(value(call, b, a), rel=1e-12)
    assert apart <= (value(call, a, c) + value(call, c, b)) * (1 + 1e-7)


def test_distances_equal_scipys(value):
    a, b = np.random.default_rng(0).normal(size=(2, 6)).tolist()
    assert value("euclidean(a, b)", a, b) == pytest.approx(distance.euclidean(a, b))
    assert value("manhattan(a, b)", a, b) == pytest.approx(distance.cityblock(a, b))
    assert value("chebyshev(a, b)", a, b) == pytest.approx(distance.chebyshev(a, b))
    assert value("minkowski(a, b, 3)", a, b) == pytest.approx(distance.minkowski(a, b, 3))
    assert value("jaccard_distance(['a', 'a', 'b'], ['b', 'c', null])") == pytest.approx(2 / 3)
    assert value("haversine(0, 0, 90, 0)") == pytest.approx(6371.0088 * np.pi / 2)


@pytest.mark.parametrize("call", DISTANCES)
def test_an_unknown_point_has_no_distance(value, call):
    assert value(call, None, [1, 2]) is None


def test_a_missing_coordinate_is_not_skipped(value):
    assert value("manhattan(a, b)", [1, None], [1, 2]) is None
    with pytest.raises(duckdb.Error, match="same length"):
        value("euclidean(a, b)", [1], [1, 2])


def test_scaling(value):
    assert value("[minmax(19, 12, 65), minmax(3, 3, 3), zscore(12, 35.4, 17.3563), zscore(1, 1, 0)]") == (
        pytest.approx([0.1321, 0, -1.3482, 0], abs=5e-5)
    )
