import random
from itertools import pairwise, product
from math import inf

import pyarrow as pa
import pytest

from warehouse.errors import DataError, OptionError

ROADS = "select * from (values ('a', 'b', 1), ('b', 'c', 1), ('a', 'c', 5), ('x', 'y', 1)) t(source, target, km)"


@pytest.mark.parametrize("seed", range(8))
def test_paths_agree_with_floyd_warshall(wh, seed):
    pick = random.Random(seed)
    rows = [(pick.randrange(9), pick.randrange(9), pick.randrange(6)) for _ in range(16)]
    nodes, directed = sorted({node for row in rows for node in row[:2]}), seed % 2 == 1
    length = dict.fromkeys(product(nodes, nodes), inf)
    for a, b, km in rows:
        for pair in [(a, b)] if directed else [(a, b), (b, a)]:
            length[pair] = min(length[pair], km)
    best = dict(length)
    for via, a, b in product(nodes, repeat=3):
        best[a, b] = min(best[a, b], best[a, via] + best[via, b])

    options = [{}, {"start": nodes[:2]}, {"end": nodes[:2]}, {"max_distance": 3}][seed // 2]
    edges = pa.table(list(zip(*rows, strict=True)), ["source", "target", "km"])
    found = wh.mine("paths", edges, weight="km", directed=directed, **options).fetchall()
    assert {row[:2]: row[2] for row in found} == {
        (a, b): km
        for (a, b), km in best.items()
        if a != b
        and a in options.get("start", nodes)
        and b in options.get("end", nodes)
        and km <= options.get("max_distance", 1000)
    }
    for source, target, distance, hops, path, _ in found:
        assert (path[0], path[-1], len(path) - 1) == (source, target, hops)
        assert sum(length[pair] for pair in pairwise(path)) == distance


def test_command_line(cli):
    arguments = ["mine", "paths", ROADS, "--start", "a", "--format", "json"]
    assert [row["path_text"] for row in cli(*arguments, "--end", "c").json()] == ["a → c"]
    assert [row["path_text"] for row in cli(*arguments, "--end", "c", "--weight", "km").json()] == ["a → b → c"]
    apart = cli(*arguments, "--end", "y")
    assert apart.json() == []
    assert "No path" in apart.err


def test_co_purchase_paths_count_hops(wh):
    lines = "select * from (values (1, 'a'), (1, 'b'), (2, 'a'), (2, 'b'), (3, 'b'), (3, 'c')) t(b, i)"
    found = wh.mine("paths", lines, basket="b", item="i", start="a", end="c")
    assert found.select("distance, path").fetchall() == [(2, ["a", "b", "c"])]


def test_nodes_are_named_exactly(wh):
    assert wh.mine("paths", "select 7.0 as source, 8.5 as target", start=7).select("hops").fetchall() == [(1,)]
    with pytest.raises(OptionError, match=r'no node "7\.4"'):
        wh.mine("paths", "select 7 as source, 8 as target", start="7.4")


def test_too_much_is_refused(wh):
    chain = "select i as source, i + 1 as target from range(50000) t(i)"
    with pytest.raises(DataError, match="Name fewer nodes"):
        wh.mine("paths", chain)
    with pytest.raises(DataError, match="max_distance"):
        wh.mine("paths", chain, start=0)
