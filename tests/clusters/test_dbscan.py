import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN


@pytest.mark.parametrize("seed", range(24))
def test_cores_and_their_partition_equal_scikit_learns(mine, same_partition, seed):
    random = np.random.default_rng(seed)
    width, min_points = random.choice([1, 2, 2, 3, 8]), int(random.choice([1, 3, 6, 40]))
    points = random.normal(size=(9000 if seed < 4 else 700, width)) * 6
    metric = ["euclidean", "manhattan", "chebyshev", "minkowski"][seed % 4]
    options = {"p": 3} if metric == "minkowski" else {}
    apart = cdist(points[:200], points, metric.replace("manhattan", "cityblock"), **options)
    eps = np.quantile(np.sort(apart)[:, min_points], random.uniform(0.2, 0.8))
    eps *= 1.0001
    if seed % 3 == 0 and not options:  # a lattice, where many pairs are exactly eps apart
        points, eps = points.round(), np.ceil(eps)
    found = mine("dbscan", points, eps=eps, min_points=min_points, metric=metric, **options)
    theirs = DBSCAN(eps, min_samples=min_points, metric=metric, algorithm="kd_tree", **options).fit(points)
    cores = theirs.core_sample_indices_
    assert np.flatnonzero(found["role"] == "core").tolist() == cores.tolist()
    assert same_partition(found["cluster"][cores], theirs.labels_[cores])
    assert ((found["role"] == "noise") == (theirs.labels_ < 0)).all()
    assert ((found["cluster"] < 0) == (theirs.labels_ < 0)).all()


def test_a_border_point_joins_its_nearest_core_point(mine):
    found = mine("dbscan", np.c_[[0, 1, 2, 10, 20, 29, 37, 38, 39]], eps=10, min_points=4)
    assert found["role"][4] == "border"
    assert found["cluster"][4] == found["cluster"][5] != found["cluster"][3]


def test_equal_points_all_count(mine):
    points = np.c_[np.repeat([0, 1, 2, 9], [40_000, 20_000, 10_000, 30_000])]
    found = mine("dbscan", points, eps=1, min_points=60_000)
    assert set(zip(found["x0"], found["role"], strict=True)) == {(0, "core"), (1, "core"), (2, "border"), (9, "noise")}
    assert set(mine("dbscan", points)["cluster"]) == {0, 1, 2, 3}


def test_chameleon(wh, datasets):
    path = datasets / "clustering" / "chameleon_t4_8k.csv"
    found = wh.mine("dbscan", path, columns=["x", "y"], eps=10, min_points=20)
    counts = "max(cluster) + 1, count(*) filter (role = 'core'), count(*) filter (role = 'noise')"
    assert found.aggregate(counts).fetchall() == [(6, 6345, 653)]


def test_nearly_identical_points_are_one_cluster(mine):
    found = mine("dbscan", np.random.default_rng(0).normal(size=(100_000, 2)) * 1e-9, eps=0.5)
    assert (set(found["cluster"]), set(found["role"])) == ({0}, {"core"})


def test_auto_eps_parts_blobs_from_noise(mine, blobs):
    points = np.vstack([blobs(1500, 3)[0], np.random.default_rng(0).uniform(-30, 70, (60, 2))])
    found = mine("dbscan", points, min_points=10)["cluster"]
    assert found.max() == 2
    assert (found[:1500] >= 0).mean() > 0.97
    assert (found[1500:] < 0).mean() > 0.9


def test_haversine_reaches_across_the_date_line(mine):
    points = [[0, 179.999], [0, -179.999], [0, 179.9]]  # the first two are 222 m apart
    assert mine("dbscan", points, metric="haversine", eps=0.23, min_points=2)["cluster"].tolist() == [0, 0, -1]
    assert mine("dbscan", points, metric="haversine", eps=0.22, min_points=2)["cluster"].tolist() == [-1] * 3
