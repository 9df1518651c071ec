"""Community detection by the Louvain method (Blondel et al., 2008) or by regularized spectral clustering (Qin and
Rohe, 2013).
"""

import numpy as np
from scipy import sparse

from warehouse.engine.arrays import Integers, largest_first, to_table
from warehouse.engine.extras import extra
from warehouse.engine.render import Name
from warehouse.errors import DataError, OptionError, counted
from warehouse.mining.graphs.edges import Graph
from warehouse.mining.graphs.matrix import adjacency
from warehouse.mining.method import Job

MAX_RESTARTS = 30
RESTART_BUDGET = 500_000  # by default, restarts × edges is at most this
MAX_ITERATIONS = 300  # of the eigenvalue solver
MAX_DENSE_SIZE = 500  # nodes; a dense solver cannot miss a repeated eigenvalue


def partition(
    job: Job,
    graph: Graph,
    *,
    seed: int,
    k: int | None = None,
    resolution: float = 1,
    restarts: int | None = None,
) -> tuple[Name, float | None]:
    """A table of (id, community), and its modularity if there is an edge. Spectral if `k` is given, else Louvain.

    Communities are numbered from the largest. A node with no edge is a community of its own.
    """
    upper_triangle = adjacency(job.db, graph)
    matrix = upper_triangle + upper_triangle.T
    linked = np.diff(matrix.indptr) > 0
    labels, modularity = np.arange(graph.size) + graph.size, None
    if matrix.nnz:
        matrix = matrix if linked.all() else matrix[linked][:, linked]
        matrix.data /= matrix.data.max()  # scikit-network works in single precision
        if k:
            found = _spectral(matrix, k, seed)
            modularity = _modularity(matrix, found, resolution)
        else:
            modularity, found = _louvain(job, matrix, resolution, restarts, seed)
        labels[linked] = found
    members = to_table({"id": np.arange(graph.size, dtype=np.int32), "community": largest_first(labels)})
    return job.db.share("community_members", members), modularity


def _louvain(
    job: Job, matrix: sparse.csr_matrix, resolution: float, restarts: int | None, seed: int
) -> tuple[float, Integers]:
    with extra("analytics"):
        from sknetwork.clustering import Louvain

    restarts = restarts or int(np.clip(RESTART_BUDGET // (matrix.nnz // 2), 1, MAX_RESTARTS))
    louvain = Louvain(
        resolution,
        modularity="newman",
        shuffle_nodes=True,
        sort_clusters=False,
        return_probs=False,
        return_aggregate=False,
        random_state=seed,
    )

    def run_once(number: int) -> tuple[float, Integers]:
        job.progress.update(f"run {number + 1} of {restarts}")
        labels = louvain.fit_predict(matrix)
        return _modularity(matrix, labels, resolution), labels

    return max(map(run_once, range(restarts)), key=lambda scored: round(scored[0], 12))


def _spectral(matrix: sparse.csr_matrix, k: int, seed: int) -> Integers:
    """K-means on the leading eigenvectors. Regularized degrees keep tiny components from dominating them."""
    from scipy.sparse.linalg import ArpackNoConvergence, eigsh

    with extra("analytics"):
        from sklearn.cluster import KMeans
        from sklearn.preprocessing import normalize

    size = matrix.shape[0]
    if k > size:
        raise OptionError("k", f"it is {k}, but the graph has only {counted(size, 'linked node')}.")
    degrees = matrix @ np.ones(size)
    scaling = sparse.diags((degrees + degrees.mean()) ** -0.5)
    normalized = scaling @ matrix @ scaling
    if size <= max(MAX_DENSE_SIZE, k + 1):
        vectors = np.linalg.eigh(normalized.toarray())[1][:, -k:]
    else:
        start = np.random.default_rng(seed).normal(size=size)
        try:
            vectors = eigsh(normalized, k, which="LA", v0=start, tol=1e-6, maxiter=MAX_ITERATIONS)[1]
        except ArpackNoConvergence:
            raise DataError(
                f"The eigenvalue solver did not converge in {MAX_ITERATIONS} iterations: the graph has no clear split "
                f"into {k} parts.\nTry another k, or algorithm louvain."
            ) from None
    vectors[np.linalg.norm(vectors, axis=1) < 1e-7] = 0  # so that normalizing does not magnify rounding error
    return np.asarray(KMeans(k, n_init=10, random_state=seed).fit_predict(normalize(vectors)), np.int64)


def _modularity(matrix: sparse.csr_matrix, labels: Integers, resolution: float) -> float:
    """With scikit-network's `get_modularity`, the whole method took 1.80 s on a million edges, against 1.55 s."""
    total = matrix.data.sum()
    inside = matrix.data @ (np.repeat(labels, np.diff(matrix.indptr)) == labels[matrix.indices])
    shares = np.bincount(labels, matrix @ np.ones(len(labels))) / total
    return float(inside / total - resolution * shares @ shares)
