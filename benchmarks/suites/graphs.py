"""Graphs with planted groups. A target of 0.87× means adding at most 15% to the library that does the work."""

from benchmarks.inputs import Input
from benchmarks.interfaces import Work, within
from benchmarks.peers import graphs as peers
from benchmarks.peers.graphs import GROUPS

PLANTED = f"(node // 7) % {GROUPS}"
BITS = f"entropy(community) + entropy({PLANTED}) - entropy((community, {PLANTED}))"  # told about the planted groups


def planted(edges):
    """Ten edges a node, nine of them inside its group."""
    return f"""
        with drawn as (
            select hash(i) % {edges // 10} as a, hash(i, 1) % {edges // 10} as b, hash(i, 2) / 2 ** 64 as length,
                case when hash(i, 3) % 10 > 0 then b - b % {GROUPS} + a % {GROUPS} else b end as c
            from range({edges}) as edges (i)
        )
        select distinct on (source, target)
            (7 * least(a, c))::bigint as source, (7 * greatest(a, c))::bigint as target, length,
            (source % 3)::text as source_kind, (target % 3)::text as target_kind
        from drawn where a <> c order by hash(source, target), length"""


def as_telling(ours, theirs):
    return ours[0] >= 0.95 * theirs[0]


def work(title, edges, *rest):
    graph = Input(f"{edges:,} edges", planted(edges))
    return Work(f"{title}, {graph.name}", title.split()[0], graph, *rest, large=edges > 500_000)


def at_size(edges):
    shapes = {"source_label": "source_kind", "target_label": "target_kind", "max_size": 2, "min_support": 0.1}
    routes = {"start": 0, "weight": "length"}
    for each in (
        work("communities", edges, {"restarts": 1}, BITS, {"scikit-network": peers.louvain}, as_telling, "0.87×"),
        work("paths", edges, routes, "sum(distance)", {"scipy": peers.dijkstra}, within(1e-9), "0.87×"),
        work("graph-anomalies", edges, {"kind": "degree"}, "count(*)"),
        work("subgraphs", edges, shapes, "count(*)"),
    ):
        yield from each.everywhere()


SPECTRAL = {"algorithm": "spectral", "k": GROUPS}
CASES = [
    *at_size(10_000),
    *at_size(1_000_000),
    work(
        "communities by spectral", 200_000, SPECTRAL, BITS, {"scikit-network": peers.spectral}, as_telling, "0.87×"
    ).in_python(),
]
