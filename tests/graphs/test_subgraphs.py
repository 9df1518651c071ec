import random
from collections import defaultdict
from itertools import combinations, permutations

import pyarrow as pa
import pytest

from warehouse.errors import DataError, OptionError, WarehouseError
from warehouse.mining.graphs import matching

LABELS = {"source_label": "a", "target_label": "b", "edge_label": "e"}


def numberings(edges, label, directed):
    """Each way to number the nodes of some edges: the form it gives them, and the nodes in order."""
    for order in permutations({node for edge in edges for node in edge[:2]}):
        ends = [(order.index(a), order.index(b), kind) for a, b, kind in edges]
        ends = [(a, b, kind) if directed or a < b else (b, a, kind) for a, b, kind in ends]
        yield (tuple(label[node] for node in order), tuple(sorted(ends))), order


def is_connected(edges):
    parts = []
    for a, b, _ in edges:
        touching = [part for part in parts if a in part or b in part]
        parts = [part for part in parts if part not in touching] + [{a, b}.union(*touching)]
    return len(parts) == 1


def brute_force(edges, label, directed, by_graph):
    matches = defaultdict(list)
    for size in range(1, 5):
        for chosen in filter(is_connected, combinations(edges, size)):
            forms = list(numberings(chosen, label, directed))
            least = min(form for form, _ in forms)
            matches[least] += [order for form, order in forms if form == least]
    if by_graph:
        return {form: len({order[0][0] for order in orders}) for form, orders in matches.items()}
    return {form: min(len(set(nodes)) for nodes in zip(*orders, strict=True)) for form, orders in matches.items()}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("by_graph", [False, True])
def test_agrees_with_brute_force(wh, by_graph, directed, seed):
    pick = random.Random(seed)
    graphs, nodes, size = (3, 5, 7) if by_graph else (1, 8, 16)
    label = {(g, n): pick.choice("CCO"[: seed + 1]) for g in range(graphs) for n in range(nodes)}
    edges = [
        (*((g, n) for n in pick.sample(range(nodes), 2)), pick.choice("--=" if seed == 1 else "-"))
        for g in range(graphs)
        for _ in range(size)
    ]
    rows = [{"g": a[0], "source": a[1], "target": b[1], "a": label[a], "b": label[b], "e": e} for a, b, e in edges]
    min_count = 1 if seed == 2 else 2
    options = {"graph": "g" if by_graph else None, "directed": directed, "min_count": min_count, **LABELS}
    found = wh.mine("subgraphs", pa.Table.from_pylist(rows), **options).select("nodes, edges, count").fetchall()

    distinct = {(a, b, e) if directed or a < b else (b, a, e) for a, b, e in edges}
    expected = brute_force(distinct, label, directed, by_graph)
    forms = [
        (
            min(numberings([tuple(edge.values()) for edge in ends], dict(enumerate(names, 1)), directed))[0],
            count,
        )
        for names, ends, count in found
    ]
    assert sorted(forms) == sorted(each for each in expected.items() if each[1] >= min_count)


def test_a_clique_holds_every_connected_shape(wh):
    clique = "select a as source, b as target from range(5) x(a), range(5) y(b)"
    found = wh.mine("subgraphs", clique, min_support=1)
    assert found.aggregate("size, count(*)").order("size").fetchall() == [(1, 1), (2, 1), (3, 3), (4, 5)]


def test_a_hub_is_counted_without_listing_its_stars(wh):
    star = "select 0 as source, i as target from range(1, 30000) t(i)"
    assert wh.mine("subgraphs", star, min_count=1).select("size, count").fetchall() == [
        (1, 30000),
        (2, 1),
        (3, 1),
        (4, 1),
    ]


def test_cycles_are_sought_round_a_hub_and_not_through_it(wh, monkeypatch):
    """Triangles that share one node, so there is no cycle of four."""
    monkeypatch.setattr(matching, "MAX_STEPS", 2_000_000)
    windmill = """select 0 as source, i as target from range(1, 20001) t(i)
        union all select i, i + 1 from range(1, 20001, 2) t(i)"""
    found = wh.mine("subgraphs", windmill, min_count=1).filter("len(nodes) = size")
    assert found.select("size, count").fetchall() == [(3, 20001), (4, 1)]


def test_command_line(cli, write):
    write("bonds.csv", "g,source,target,a,b,e\n1,1,2,C,O,double\n2,5,6,C,O,double\n2,5,7,C,H,single\n3,1,,C,,\n")
    flags = ["--graph", "g", "--source-label", "a", "--target-label", "b", "--edge-label", "e", "--directed"]
    rows = cli("mine", "subgraphs", "from 'bonds.csv'", *flags, "--min-support", "0.5", "--format", "json").json()
    assert [(row["pattern_text"], row["count"], row["support"]) for row in rows] == [
        ("(1:C)-[double]->(2:O)", 2, 2 / 3)
    ]


def test_co_purchases_take_the_label_of_the_item(wh):
    lines = """select * from (values (1, 'brie', 'cheese'), (1, 'port', 'wine'),
        (2, 'feta', 'cheese'), (2, 'cava', 'wine')) t(basket, item, kind)"""
    found = wh.mine("subgraphs", lines, basket="basket", item="item", item_label="kind", min_count=2)
    assert found.select("pattern_text, support").fetchall() == [("(1:cheese)-(2:wine)", 0.5)]


def test_a_node_with_two_labels_is_refused(wh):
    edges = "select * from (values (1, 2, 'C', 'O', 1), (2, 3, 'N', 'C', 1)) t(source, target, a, b, e)"
    with pytest.raises(DataError, match='Node 2 is labelled both "N" and "O"'):
        wh.mine("subgraphs", edges, min_count=1, **LABELS)
    with pytest.raises(OptionError, match="target_label"):
        wh.mine("subgraphs", edges, min_count=1, source_label="a")


def test_limits_refuse_and_do_not_truncate(wh, monkeypatch):
    clique = "select a as source, b as target from range(6) x(a), range(6) y(b)"
    with pytest.raises(WarehouseError, match="max_patterns"):
        wh.mine("subgraphs", clique, min_count=1, source_label="source", target_label="target", max_patterns=50)
    monkeypatch.setattr(matching, "MAX_STEPS", 3)
    with pytest.raises(DataError, match="max_size"):
        wh.mine("subgraphs", clique, min_count=1)
