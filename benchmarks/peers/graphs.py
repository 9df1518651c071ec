"""The graph libraries that we call, called directly."""

GROUPS = 20


def _matrix(db, weight="1e0"):
    import numpy as np
    from scipy import sparse

    edges = db.sql(f"select source, target, {weight} as weight from lab.input").fetchnumpy()
    names, ends = np.unique(np.concatenate([edges["source"], edges["target"]]), return_inverse=True)
    return sparse.csr_matrix((edges["weight"], tuple(ends.reshape(2, -1))), (len(names), len(names))), names


def louvain(db):
    import pyarrow as pa
    from sknetwork.clustering import Louvain

    matrix, names = _matrix(db)
    model = Louvain(modularity="newman", shuffle_nodes=True, return_probs=False, return_aggregate=False, random_state=0)
    return pa.table({"node": names, "community": model.fit_predict(matrix + matrix.T)})


def spectral(db):
    import pyarrow as pa
    from sklearn.cluster import KMeans
    from sknetwork.embedding import Spectral

    matrix, names = _matrix(db)
    embedding = Spectral(GROUPS - 1).fit_transform(matrix + matrix.T)
    return pa.table({"node": names, "community": KMeans(GROUPS, n_init=10, random_state=0).fit_predict(embedding)})


def dijkstra(db):
    import numpy as np
    import pyarrow as pa
    from scipy.sparse import csgraph

    matrix, names = _matrix(db, "length")
    distances, previous = csgraph.dijkstra(matrix, False, 0, return_predecessors=True)
    names, routes = names.tolist(), {0: names[:1].tolist()}
    reached = np.argsort(distances)[1 : np.isfinite(distances).sum()]
    for node, before in zip(reached.tolist(), previous[reached].tolist(), strict=True):
        routes[node] = [*routes[before], names[node]]
    return pa.table({"distance": distances[reached], "path": list(routes.values())[1:]})
