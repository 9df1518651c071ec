"""Graph methods beside the libraries that they call, each from a DuckDB table to a DuckDB table."""

from functools import partial

import duckdb
import numpy as np
import pyarrow as pa
from scipy import sparse

from benchmarks.data import WORK
from benchmarks.runner import Case
from warehouse import Warehouse

GROUPS = 20
AT_MOST_15_PERCENT_MORE = "0.87×"


def path(nodes):
    return WORK / f"graph_{nodes}" / "warehouse.duckdb"


def prepare(nodes):
    """Ten edges a node, nine of them inside one of the planted groups."""
    if path(nodes).exists():
        return
    random = np.random.default_rng(0)
    source, target = random.integers(nodes, size=(2, 10 * nodes))
    target = np.where(random.random(len(source)) < 0.9, target - target % GROUPS + source % GROUPS, target)
    edges = pa.table({"source": 7 * source, "target": 7 * target, "length": random.random(len(source))})
    path(nodes).parent.mkdir(parents=True, exist_ok=True)
    with duckdb.connect(path(nodes)) as db:
        distinct = "source < target or (target, source) not in (select (source, target) from generated)"
        db.register("generated", edges)
        db.execute(f"create table edges as select distinct on (source, target) * from generated where {distinct}")


def ours(method, options, answer, nodes, clock):
    warehouse = Warehouse(path(nodes).parent)
    warehouse.session()
    with clock:
        rows = warehouse.mine(method, "edges", **options)
    return rows.aggregate(answer).fetchall()[0][0]


def library(work, weight, answer, nodes, clock):
    with duckdb.connect(path(nodes), read_only=True) as db:
        with clock:
            edges = db.sql(f"select source, target, {weight} as weight from edges").fetchnumpy()
            names, ends = np.unique(np.concatenate([edges["source"], edges["target"]]), return_inverse=True)
            matrix = sparse.csr_matrix((edges["weight"], tuple(ends.reshape(2, -1))), (len(names), len(names)))
            db.register("found", work(matrix, names))
            db.execute("create temp table result as select * from found")
        return db.table("result").aggregate(answer).fetchall()[0][0]


def louvain(matrix, names):
    from sknetwork.clustering import Louvain

    model = Louvain(modularity="newman", shuffle_nodes=True, return_probs=False, return_aggregate=False, random_state=0)
    return pa.table({"node": names, "community": model.fit_predict(matrix + matrix.T)})


def spectral(matrix, names):
    from sklearn.cluster import KMeans
    from sknetwork.embedding import Spectral

    embedding = Spectral(GROUPS - 1).fit_transform(matrix + matrix.T)
    return pa.table({"node": names, "community": KMeans(GROUPS, n_init=10, random_state=0).fit_predict(embedding)})


def dijkstra(matrix, names):
    distances, previous = sparse.csgraph.dijkstra(matrix, False, 0, return_predecessors=True)
    names, routes = names.tolist(), {0: names[:1].tolist()}
    reached = np.argsort(distances)[1 : np.isfinite(distances).sum()]
    for node, before in zip(reached.tolist(), previous[reached].tolist(), strict=True):
        routes[node] = [*routes[before], names[node]]
    return pa.table({"distance": distances[reached], "path": list(routes.values())[1:]})


def case(name, nodes, method, options, peer, work, *, large=False):
    by_path = method == "paths"
    # For communities: the bits that they tell about the planted groups.
    groups = f"(node // 7) % {GROUPS}"
    answer = "sum(distance)" if by_path else f"entropy(community) + entropy({groups}) - entropy((community, {groups}))"
    return Case(
        f"{name}, {10 * nodes:,} edges",
        partial(ours, method, options, answer, nodes),
        {peer: partial(library, work, "length" if by_path else "1e0", answer, nodes)},
        AT_MOST_15_PERCENT_MORE,
        agree=np.isclose if by_path else lambda our_bits, their_bits: our_bits >= 0.95 * their_bits,
        prepare=partial(prepare, nodes),
        large=large,
    )


CASES = [
    case("Louvain", 100_000, "communities", {"restarts": 1}, "scikit-network", louvain),
    case("Louvain", 1_000_000, "communities", {"restarts": 1}, "scikit-network", louvain, large=True),
    case("spectral", 20_000, "communities", {"algorithm": "spectral", "k": GROUPS}, "scikit-network", spectral),
    case("paths from one node", 200_000, "paths", {"start": 0, "weight": "length"}, "scipy", dijkstra),
]
