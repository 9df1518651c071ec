"""STING, WaveCluster and CLIQUE."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy import ndimage
from sklearn.metrics import adjusted_rand_score

from warehouse.errors import DataError, OptionError
from warehouse.mining.clusters.grid import subspaces


@pytest.mark.parametrize(
    ("method", "options"),
    [("sting", {}), *(("wavecluster", {"wavelet": each}) for each in ("haar", "cdf13", "cdf22"))],
)
def test_rings_are_recovered_from_noise(mine, method, options):
    random = np.random.default_rng(0)
    ring, angle = random.integers(2, size=20_000), random.uniform(0, 2 * np.pi, 20_000)
    radius = 3 + 5 * ring + random.uniform(-0.5, 0.5, 20_000)
    points = np.vstack([np.c_[radius * np.cos(angle), radius * np.sin(angle)], random.uniform(-10, 10, (1000, 2))])
    found = mine(method, points, **options)["cluster"]
    assert found.max() == 1
    assert adjusted_rand_score(ring, found[:20_000]) > 0.85
    assert (found[20_000:] < 0).mean() > 0.7


@pytest.mark.parametrize(("width", "share"), [(1, 0.6), (2, 0.25), (3, 0.08), (4, 0.02)])
def test_sting_joins_the_cells_that_scipy_does(mine, same_partition, width, share):
    is_dense = np.random.default_rng(0).random((16,) * width) < share
    is_dense.flat[[0, -1]] = True
    found = mine("sting", np.argwhere(is_dense), grid=16, density=1)["cluster"]
    assert same_partition(found, ndimage.label(is_dense, np.ones((3,) * width))[0][is_dense])


def test_every_sting_cell_has_the_statistics_of_its_rows(mine):
    points = np.random.default_rng(0).normal(size=(400, 2))
    cells = mine("sting", points, grid=8, result="cells")
    assert set(cells["level"]) == {0, 1, 2, 3}
    for at in range(len(cells["level"])):
        low, high = ([cells[f"x{axis}_{end}"][at] for axis in (0, 1)] for end in ("from", "to"))
        inside = points[((points >= low) & (points <= np.add(high, 1e-12))).all(axis=1), 1]
        figures = [cells[f"x1_{each}"][at] for each in ("count", "mean", "deviation", "min", "max")]
        assert figures == pytest.approx([inside.size, inside.mean(), inside.std(), inside.min(), inside.max()])


def test_a_region_brackets_the_true_count_with_the_largest_cells(mine):
    points = np.random.default_rng(0).random((3000, 2))
    cells = mine("sting", points, grid=32, region=[0.2, 0.9, 0.1, 0.6], result="region")
    true = ((points >= [0.2, 0.1]) & (points <= [0.9, 0.6])).all(axis=1).sum()
    assert 0.8 * true < cells["count"][cells["inside"]].sum() <= true <= cells["count"].sum() < 1.2 * true
    assert cells["level"].min() == 2


def test_grids_refuse_what_would_not_fit(mine):
    with pytest.raises(OptionError, match="Use clique"):
        mine("sting", np.eye(7))
    with pytest.raises(OptionError, match="Set it to 64 or less"):
        mine("wavecluster", np.eye(4), grid=128)


def test_clique_recovers_planted_subspaces(mine):
    random = np.random.default_rng(0)
    points = random.uniform(0, 100, (4000, 6))
    points[:1200, [0, 2, 5]] = random.uniform([20, 50, 70], [30, 60, 80], (1200, 3))
    points[1200:2800, [1, 3]] = random.uniform([60, 10], [80, 20], (1600, 2))
    points[-2:] = [[0], [100]]
    found = mine("clique", points, density=0.15, maximal=True, result="subspaces")
    assert found["description"].tolist() == [
        "20 ≤ x0 < 30 and 50 ≤ x2 < 60 and 70 ≤ x5 < 80",
        "60 ≤ x1 < 80 and 10 ≤ x3 < 20",
    ]


@pytest.mark.parametrize("seed", range(3))
def test_clique_memberships_equal_brute_force(wh, seed):
    places = np.random.default_rng(seed).binomial(3, 0.3, (100, 4))
    places[:2] = [[0], [3]]
    rows = ", ".join(str((at, *row)) for at, row in enumerate(places.tolist()))
    query = f"select * from (values {rows}) as t(id, a, b, c, d)"
    expected = set()
    for subspace in (list(each) for size in range(1, 5) for each in combinations(range(4), size)):
        units = list(map(tuple, places[:, subspace]))
        name, counts = ", ".join("abcd"[at] for at in subspace), Counter(units)
        expected |= {(at, name) for at, unit in enumerate(units) if counts[unit] >= 7}
    found = wh.mine("clique", query, columns=list("abcd"), grid=4, density=0.07)
    assert sorted(found.filter("cluster >= 0").select("id, subspace").fetchall()) == sorted(expected)


def test_an_l_shape_is_covered_by_two_boxes():
    units = np.array([[0, 0, 0, 1, 2], [0, 1, 2, 0, 0]])
    assert subspaces.cover(units) == [[range(3), range(1)], [range(1), range(3)]]


def test_clique_refuses_too_many_subspaces(mine, monkeypatch):
    monkeypatch.setattr(subspaces, "MAX_SUBSPACES", 20)
    with pytest.raises(DataError, match="max_dimensions"):
        mine("clique", np.ones((5, 30)))


def test_a_ragged_cluster_is_described_by_its_largest_boxes(mine):
    comb = [[x, y] for x in range(50) for y in range(50) if y == 0 or (x % 2 and y < 9) or x == y == 49]
    found = mine("clique", comb, grid=50, density=0.001, result="subspaces")
    assert found["description"][0].startswith("(0.00 ≤ x0 ≤ 49.00 and 0.00 ≤ x1 < 0.98) or (")
    assert found["description"][0].endswith(") or 6 more")
