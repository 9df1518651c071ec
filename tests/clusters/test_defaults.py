"""What the clusterings find with no options, and with columns that are skewed or hold text."""

import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import rankdata
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score

from warehouse.errors import OptionError
from warehouse.mining.clusters.density import automatic

IRIS = ["sepallength", "sepalwidth", "petallength", "petalwidth"]


@pytest.fixture
def public(wh, datasets):
    """The true and the found clusters of a public set."""

    def public(method, name, columns=("x", "y")):
        found = wh.mine(method, datasets / "clustering" / f"{name}.csv", columns=list(columns))
        return map(np.array, zip(*found.select("class, cluster").fetchall(), strict=True))

    return public


@pytest.mark.parametrize("method", ["kmeans", "pam"])
def test_s1_has_fifteen_clusters(public, method):
    truth, found = public(method, "s1")
    assert found.max() + 1 == 15
    assert adjusted_rand_score(truth, found) > 0.95


@pytest.mark.parametrize("method", ["dbscan", "hdbscan"])
@pytest.mark.parametrize(("name", "clusters"), [("s1", 15), ("aggregation", 7), ("chameleon_t4_8k", 6)])
def test_density_methods_find_the_published_clusters(public, method, name, clusters):
    truth, found = public(method, name)
    assert adjusted_rand_score(truth, found) >= 0.8
    assert found.max() + 1 <= 2 * clusters


@pytest.mark.parametrize("method", ["sting", "wavecluster"])
def test_grids_set_setosa_apart(public, method):
    truth, found = public(method, "iris", IRIS)
    setosa, rest = found[truth == "Iris-setosa"], found[truth != "Iris-setosa"]
    assert set(setosa) & set(rest) <= {-1}
    assert np.bincount(setosa + 1)[1:].max() >= 45
    assert (rest >= 0).mean() >= 0.8


def test_clique_finds_clusters_in_both_columns_of_chameleon(wh, datasets):
    found = wh.mine("clique", datasets / "clustering" / "chameleon_t4_8k.csv", columns=["x", "y"], result="subspaces")
    assert len(found.filter("dimensions = 2 and size > 300")) >= 3


def test_raw_recency_frequency_and_spend_give_usable_segments(wh, datasets):
    customers = f"""
        select date_diff('day', max(InvoiceDate::timestamp), date '2011-12-10') as recency,
            count(distinct InvoiceNo) as frequency, sum(Quantity * UnitPrice) as spend
        from read_csv('{datasets}/online_retail/*.gz', types = {{InvoiceNo: text}})
        where CustomerID is not null group by CustomerID
    """
    shares = wh.mine("kmeans", customers, columns=["recency", "frequency", "spend"], result="centers")["share"]
    assert len(shares) >= 3
    assert max(shares.fetchall())[0] <= 0.7


@pytest.mark.parametrize("seed", range(6))
def test_heavy_tails_are_never_split_into_outliers_and_the_rest(mine, seed):
    points = np.random.default_rng(seed).lognormal(3, 1.5, (500, 3))
    assert np.bincount(mine("kmeans", points)["cluster"]).max() <= 350


@pytest.mark.parametrize("method", ["dbscan", "hdbscan", "sting", "wavecluster"])
def test_one_cloud_is_not_shredded_and_two_moons_are_found(mine, method):
    for seed in range(5):
        random = np.random.default_rng(seed)
        assert mine(method, random.normal(size=(800, 2)) if seed % 2 else random.random((800, 2)))["cluster"].max() == 0
        points, moon = make_moons(800, noise=0.05, random_state=seed)
        assert adjusted_rand_score(moon, mine(method, points * [1, 1000])["cluster"]) > 0.85


def test_clique_finds_nothing_in_even_noise(mine):
    found = [mine("clique", np.random.default_rng(seed).random((3000, 3)))["cluster"].max() for seed in range(10)]
    assert found.count(-1) >= 9


def test_eps_carries_over_from_a_sample(mine, blobs, monkeypatch):
    monkeypatch.setattr(automatic, "SAMPLE_SIZE", 600)
    points, blob = blobs(20_000, 5)
    assert adjusted_rand_score(blob, mine("dbscan", points)["cluster"]) > 0.9


def test_auto_says_when_it_stops_at_its_ceiling_or_finds_no_groups(cli):
    groups = "select 100 * (i % 8) + i / 800 as x, hash(i) % 1000 as a, hash(i, 1) % 1000 as b from range(800) t(i)"
    assert "more may fit better" not in cli("mine", "kmeans", groups, "--columns=x").err
    assert "more may fit better" in cli("mine", "kmeans", groups, "--columns=x", "--max-k=8").err
    assert "no natural groups" in cli("mine", "kmeans", groups, "--columns=a,b").err
    assert "no separate dense groups" in cli("mine", "dbscan", groups, "--columns=a,b").err


def test_hdbscan_agrees_with_scikit_learn(mine):
    random = np.random.default_rng(0)
    points = np.vstack([random.normal(center, spread, (200, 2)) for center, spread in [(0, 0.1), (1, 0.1), (12, 2)]])
    found = mine("hdbscan", points, min_size=20, min_points=6, scale="none")
    theirs = HDBSCAN(20, 6, copy=True).fit(points)
    assert found["cluster"].max() == 2
    assert adjusted_rand_score(theirs.labels_, found["cluster"]) > 0.99
    assert np.median(np.abs(found["strength"] - theirs.probabilities_)) < 1e-9


@pytest.mark.parametrize("scale", ["log", "rank"])
def test_scales_equal_clustering_the_transformed_values(mine, scale):
    points = np.random.default_rng(0).lognormal(4, 1, (101, 2)).round(3)
    transformed = np.log1p(points) if scale == "log" else rankdata(points, axis=0)
    scaled = (transformed - transformed.mean(axis=0)) / transformed.std(axis=0)
    theirs, found = KMeans(3, n_init=50, random_state=0).fit(scaled), mine("kmeans", points, k=3, scale=scale)
    assert np.square(found["distance"]).sum() == pytest.approx(theirs.inertia_)
    assert mine("kmeans", points, k=3, scale=scale, result="quality")["cost"] == pytest.approx(theirs.inertia_)
    members = [points[found["cluster"] == each, 0] for each in range(3)]
    profile = mine("kmeans", points, k=3, scale=scale, result="profile")
    assert profile["mean"][::2] == pytest.approx([each.mean() for each in members])
    if scale == "log":
        centers = mine("kmeans", points, k=3, scale=scale, result="centers")
        assert centers["x0"] == pytest.approx([np.expm1(np.log1p(each).mean()) for each in members])
    medoids = mine("pam", points, k=3, scale=scale, result="centers")
    assert set(zip(medoids["x0"], medoids["x1"], strict=True)) <= set(map(tuple, points))


@pytest.mark.parametrize("method", ["kmeans", "pam", "clara", "dbscan", "hdbscan"])
def test_text_columns_make_segments(wh, method):
    rows = pa.table({"tier's": ["gold"] * 50 + ["Ünal"] * 30 + [None] * 20, "one": [1] * 100})
    options = {"columns": ["tier's", "one"], "result": "centers"}
    assert wh.mine(method, rows, **options).fetchall() == [
        (0, 50, 0.5, "gold", 1, "tier's=gold (100% against 50%)"),
        (1, 30, 0.3, "Ünal", 1, "tier's=Ünal (100% against 30%)"),
        (2, 20, 0.2, None, 1, "tier's=NULL (100% against 20%)"),
    ]


def test_text_that_cannot_be_clustered_is_refused(wh):
    rows = "select range::text as id, (range % 2)::text as parity from range(101)"
    with pytest.raises(OptionError, match="more than 100 different texts"):
        wh.mine("kmeans", rows, columns="id")
    with pytest.raises(OptionError, match="not numbers"):
        wh.mine("sting", rows, columns="parity")


@pytest.mark.parametrize("scale", ["log", "rank"])
def test_a_model_keeps_its_numbers_when_a_category_comes_and_its_macro_agrees(wh, write, shell, scale):
    write(
        "marts/m/mart.yml", f"models: {{c: {{method: kmeans, from: rows, columns: [x, tier], k: 2, scale: {scale}}}}}"
    )
    rows = "select i < {0} as is_big, if(is_big, 1000, 1) as x, if(is_big, 'a', {1}) as tier from range(99) t(i)"
    for big, tier in [(70, "'b'"), (20, "if(i % 9 = 0, '0', 'b')")]:
        write("marts/m/rows.sql", rows.format(big, tier))
        wh.run()
        assert wh.sql("select distinct is_big, cluster from m.c order by 2").fetchall() == [(True, 0), (False, 1)]
    query = "select bool_and(m.c_assign(x, tier) = cluster) as same, max(m.c_assign(null, 'a')) as unknown from m.c"
    assert shell(query, wh.database) == [{"same": True, "unknown": None}]
    wh.report(wh.directory / "report.html")
    assert "cannot be drawn" not in (wh.directory / "report.html").read_text()


@pytest.mark.parametrize("seed", range(3))
def test_auto_takes_neither_counts_nor_categories_for_many_groups(wh, seed):
    draw = np.random.default_rng(seed)
    columns = {"visits": draw.poisson(4, 1500), "spend": draw.lognormal(4, 1, 1500), "stars": draw.integers(1, 6, 1500)}
    rows = pa.table(columns | {"tier": draw.choice(list("abc"), 1500), "region": draw.choice(list("nesw"), 1500)})
    for chosen, most in ((["visits", "spend"], 6), (["visits", "stars"], 6), (["spend", "tier", "region"], 12)):
        assert 3 <= len(wh.mine("kmeans", rows, columns=chosen, result="centers")) <= most


@pytest.mark.parametrize("distant", [25, 30, 40])
def test_hdbscan_finds_a_small_group_beside_a_large_one(wh, distant):
    points = np.random.default_rng(distant).normal(size=(2, 1000)) + 90 * (np.arange(1000) < distant)
    found = wh.mine("hdbscan", pa.table(dict(zip("uv", points, strict=True))), columns=["u", "v"], result="centers")
    assert sorted(found.filter("cluster >= 0").df()["size"]) == [distant, 1000 - distant]
