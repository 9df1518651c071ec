import sys
from collections import defaultdict
from itertools import combinations

import numpy as np
import pyarrow as pa
import pytest
from sklearn.metrics import adjusted_rand_score

from warehouse.errors import DataError, OptionError, UsageError

TRIANGLES = "source,target\na,b\nb,c\na,c\nx,y\ny,z\nx,z\nc,x\n"


def groups(relation):
    members = defaultdict(set)
    for node, community in relation.fetchall():
        members[community].add(node)
    return [members[number] for number in range(len(members))]


def modularity(edges, community):
    degree = defaultdict(int)
    for a, b in edges:
        degree[community[a]] += 1
        degree[community[b]] += 1
    inside = sum(community[a] == community[b] for a, b in edges)
    return inside / len(edges) - sum((each / 2 / len(edges)) ** 2 for each in degree.values())


@pytest.mark.parametrize("seed", [0, 1])
def test_karate_reaches_the_best_modularity(wh, datasets, seed):
    query = f"select * from '{datasets}/graphs/karate_edges.csv'"
    found = dict(wh.mine("communities", query, seed=seed).fetchall())
    assert round(modularity(wh.sql(query).fetchall(), found), 4) == 0.4198
    summary = wh.mine("communities", query, seed=seed, result="summary")
    assert round(summary.sum("modularity").fetchall()[0][0], 4) == 0.4198


@pytest.mark.parametrize("options", [{}, {"algorithm": "spectral", "k": 12}])
def test_football_conferences_are_recovered(wh, datasets, options):
    found = dict(wh.mine("communities", f"select * from '{datasets}/graphs/football_edges.csv'", **options).fetchall())
    truth = dict(wh.sql(f"select id, conference from '{datasets}/graphs/football_nodes.csv'").fetchall())
    assert adjusted_rand_score([truth[team] for team in found], list(found.values())) > 0.75


@pytest.mark.parametrize("options", [{"restarts": 2}, {"algorithm": "spectral", "k": 4}])
def test_planted_groups_are_found_whatever_the_row_order(wh, options):
    random = np.random.default_rng(0)
    a, b = np.triu_indices(600, 1)
    kept = random.random(len(a)) < np.where(a % 4 == b % 4, 0.15, 0.003)
    edges = pa.table({"source": a[kept], "target": b[kept]})
    found = wh.mine("communities", edges, **options)
    assert groups(found) == [set(range(first, 600, 4)) for first in range(4)]
    shuffled = edges.take(random.permutation(len(edges)))
    assert groups(wh.mine("communities", shuffled, **options)) == groups(found)


def test_weights_decide_and_repeats_add_up(wh):
    square = "select * from (values (1, 2, 1), (2, 3, 5), (3, 4, 1), (4, 1, 5), {}) t(source, target, w)"
    assert groups(wh.mine("communities", square.format("(2, 1, 0)"), weight="w")) == [{1, 4}, {2, 3}]
    heavier = square.format("(2, 1, 30), (3, 4, 30)")
    assert groups(wh.mine("communities", heavier, weight="w")) == [{1, 2}, {3, 4}]


def test_co_purchases_equal_their_edge_table(wh):
    baskets = ["abc", "abc", "aab", "xyz", "xy", "yz", "xz", "cx", "q"]
    lines = [{"day": n % 2, "till": n // 2, "part": item} for n, each in enumerate(baskets) for item in each]
    lines += [{"day": None, "till": 0, "part": item} for item in "az"]
    pairs = [{"source": a, "target": b} for each in baskets for a, b in combinations(set(each), 2)]
    options = {"basket": ["day", "till"], "item": "part", "basket_weight": "count"}
    summary = wh.mine("communities", pa.Table.from_pylist(lines), result="summary", **options).fetchall()
    assert summary[:2] == wh.mine("communities", pa.Table.from_pylist(pairs), result="summary").fetchall()
    assert summary[2][-1] == "q"
    strong = wh.mine("communities", pa.Table.from_pylist(lines), min_baskets=3, **options)
    assert groups(strong)[:2] == [{"a", "b"}, {"c"}]

    def share(*items):
        return sum(set(items) <= set(each) for each in baskets) / len(baskets)

    linked = {tuple(sorted(each.values())) for each in pairs}
    edges = pa.Table.from_pylist(
        [{"source": a, "target": b, "lift": share(a, b) / share(a) / share(b)} for a, b in linked]
    )
    by_lift = wh.mine("communities", pa.Table.from_pylist(lines), basket=["day", "till"], item="part", result="summary")
    expected = wh.mine("communities", edges, weight="lift", result="summary").fetchall()
    assert [pytest.approx(row[:5]) for row in expected] == [row[:5] for row in by_lift.fetchall()[:2]]


def test_an_eigenvalue_solver_that_does_not_converge_is_reported(wh):
    chain = "select i as source, i + 1 as target from range(5000) t(i)"
    with pytest.raises(DataError, match="no clear split"):
        wh.mine("communities", chain, algorithm="spectral", k=3)


def test_a_huge_basket_is_refused(wh):
    with pytest.raises(DataError, match="largest has 70,000 items"):
        wh.mine("communities", "select 1 as b, i from range(70000) t(i)", basket="b", item="i")


def test_loops_and_nulls_are_noted_and_keep_their_nodes(cli, write):
    write("edges.csv", TRIANGLES + "m,m\nn,\n")
    outcome = cli("mine", "communities", "select * from 'edges.csv'", "--format", "json")
    assert [(row["node"], row["community"]) for row in outcome.json()] == list(
        zip("abcxyzmn", [0, 0, 0, 1, 1, 1, 2, 3], strict=True)
    )
    assert "1 edge with a NULL end" in outcome.err
    assert "1 edge from a node to itself" in outcome.err


def test_a_weight_of_zero_is_noted_unless_it_is_a_length(cli, write):
    path = write("edges.csv", "source,target,weight\na,b,0\nb,c,0\n")
    assert "2 edges with a weight of 0" in cli("mine", "communities", path, "--weight", "weight").err
    assert "weight of 0" not in cli("mine", "paths", path, "--weight", "weight", "--start", "a").err


def test_a_column_without_values_is_not_blamed_for_its_type(cli, write):
    path = write("edges.csv", "source,target,weight\n")
    assert 'column "weight" holds no values' in cli("mine", "communities", path, "--weight", "weight").err


def test_awkward_names_and_mixed_types(wh):
    query = """select * from (values (1, 'a', 2), (2, 'a', 2), (3, 'b', 1)) t(target, "it's ""x"" y", source)"""
    found = wh.mine("communities", query, source="target", target='it\'s "x" y', weight="source")
    assert groups(found) == [{"1", "2", "a"}, {"3", "b"}]


@pytest.mark.parametrize(
    ("method", "options"),
    [("communities", {}), ("graph-anomalies", {"time": "t"}), ("paths", {}), ("subgraphs", {"min_count": 1})],
)
def test_no_rows_give_an_empty_result(wh, method, options):
    assert wh.mine(method, "select 1 as source, 2 as target, 3 as t where false", **options).fetchall() == []


@pytest.mark.parametrize("weight", ["-1", "null::int", "'nan'::double", "'inf'::double"])
def test_unusable_weights_are_refused(wh, weight):
    with pytest.raises(DataError, match=r'"w" is negative, NULL or not finite in 1 row, such as 1 to 2'):
        wh.mine("communities", f"select 1 as source, 2 as target, {weight} as w", weight="w")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 2}, "Louvain finds the number"),
        ({"algorithm": "spectral"}, "needs the number"),
        ({"algorithm": "spectral", "k": 3}, "only 2 linked nodes"),
        ({"basket": "source"}, "both basket and item"),
        ({"basket": "source", "item": "target", "weight": "w"}, "cannot go with basket"),
        ({"source": "target"}, "same column"),
        ({"weight": "w"}, "not numbers"),
    ],
)
def test_bad_options(wh, options, message):
    with pytest.raises(OptionError, match=message):
        wh.mine("communities", "select 1 as source, 2 as target, 'x' as w", **options)


def test_a_missing_extra_gives_the_install_line(wh, monkeypatch):
    monkeypatch.setitem(sys.modules, "sknetwork.clustering", None)
    with pytest.raises(UsageError, match=r"pip install .*analytics"):
        wh.mine("communities", "select 1 as source, 2 as target")
