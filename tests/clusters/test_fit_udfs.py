"""The UDFs that fit under `group by`."""

import numpy as np
import pytest
from sklearn.cluster import DBSCAN

from warehouse import DataError

ROWS = """(
    select i as id, i % 3 as tier, 10 * (i % 4) * (1 + tier) + hash(i) % 997 / 400 as x, hash(i, 1) % 991 / 400 as y
    from range(600) t(i)
)"""


@pytest.mark.parametrize("method", ["kmeans", "pam"])
def test_each_group_gets_the_centres_that_the_method_gives(wh, method):
    fitted = wh.sql(
        f"select tier, {method}_fit(list([x, y] order by random()), 4) from {ROWS} group by tier"
    ).fetchall()
    assert len(fitted) == 3
    for tier, centers in fitted:
        options = {"columns": ["x", "y"], "k": 4, "scale": "none", "where": f"tier = {tier}", "result": "centers"}
        assert np.allclose(centers, wh.mine(method, ROWS, **options).select("x, y").fetchall())


def test_centres_feed_nearest_center_in_a_mart(wh, write):
    write(
        "marts/m/segments.sql",
        f"""with fits as (select tier, kmeans_fit(list([x, y]), 4) as centers from {ROWS} group by tier)
        select id, nearest_center([x, y], centers).cluster as cluster from {ROWS} join fits using (tier)""",
    )
    wh.run()
    assert wh.sql("select bool_and(cluster = id % 4) from m.segments").fetchall() == [(True,)]


def test_dbscan_labels_come_in_the_order_of_the_points(wh, same_partition):
    query = f"select list([x, y] order by id) as points, dbscan_fit(points, 0.45, 4) from {ROWS} group by tier"
    for points, labels in wh.sql(query).fetchall():
        theirs = DBSCAN(0.45, min_samples=4).fit(points)
        cores, labels = theirs.core_sample_indices_, np.array(labels)
        assert same_partition(labels[cores], theirs.labels_[cores])
        assert ((labels < 0) == (theirs.labels_ < 0)).all()
        assert (np.diff(np.bincount(labels[labels >= 0])) <= 0).all()


@pytest.mark.parametrize("scale", ["minmax", "zscore"])
def test_normalize_fit_and_rescale_equal_the_method(wh, scale):
    query = f"""
        with fits as (select tier, normalize_fit(list(x), '{scale}') as fit from {ROWS} group by tier)
        select rescale(x, fit.center, fit.spread) from {ROWS} join fits using (tier) order by id
    """
    expected = wh.mine("normalize", ROWS, columns="x", by="tier", scale=scale).order("id").select("x_scaled")
    assert np.allclose(wh.sql(query).fetchall(), expected.fetchall())


@pytest.mark.parametrize(
    ("call", "result"),
    [
        ("kmeans_fit([[5], [0], [5], null, [null], ['nan'::double]], 3)", [[5], [0]]),
        ("pam_fit([[1, 1]], 2)", [[1, 1]]),
        ("len(pam_fit([[1e-200], [2e-200], [9e-200]], 2))", 1),
        ("kmeans_fit(null, 2)", []),
        ("pam_fit([[null]], 2)", []),
        ("dbscan_fit([[0], null, [1], [null], [9]], 1, 2)", [0, None, 0, None, -1]),
        ("dbscan_fit([], 1, 2)", []),
        ("normalize_fit([null, 1, 3, 'inf'::double], 'minmax')", {"center": 1, "spread": 2}),
        ("normalize_fit(null, 'zscore')", {"center": None, "spread": None}),
    ],
)
def test_small_and_empty_groups(wh, call, result):
    assert wh.sql(f"select {call}").fetchall() == [(result,)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("kmeans_fit([[1], [1, 2]], 1)", "kmeans_fit takes points that all have the same length, of 1 or more."),
        ("pam_fit([[1]], 1.5)", "pam_fit takes a whole k from 1 to 2,000 (got 1.5)."),
        ("kmeans_fit([[1]], null)", "kmeans_fit takes a whole k from 1 to 2,000 (got NULL or NaN)."),
        ("dbscan_fit([[1]], 0, 1)", "dbscan_fit takes an eps above 0 and a whole min_points from 1 (got 0 and 1)."),
        ("normalize_fit([1], 'log')", "normalize_fit takes the scale 'minmax' or 'zscore' (got 'log')."),
        ("normalize_fit([1], null)", "normalize_fit takes the scale 'minmax' or 'zscore' (got NULL)."),
        ("normalize_fit([1e200, 1], 'zscore')", "normalize_fit cannot compute with values beyond ±1e+150."),
    ],
)
def test_bad_arguments_get_a_plain_message(cli, call, message):
    outcome = cli("sql", f"select {call}")
    assert (outcome.status, outcome.err.strip()) == (DataError.exit_status, message)
