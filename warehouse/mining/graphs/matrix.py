"""A graph as the sparse matrix that scipy and scikit-network take."""

from scipy import sparse

from warehouse.engine.arrays import to_columns
from warehouse.engine.render import Name, compose
from warehouse.engine.session import Session
from warehouse.mining.graphs.edges import Graph


def adjacency(db: Session, graph: Graph) -> sparse.csr_matrix:
    """Shape (n_nodes, n_nodes), with each edge once, from source to target, whatever the order of the rows."""
    matrix, duplicates = _summed(db, graph.links, graph.size)  # scipy sums duplicates more cheaply than SQL
    return _summed(db, graph.edges, graph.size)[0] if duplicates and graph.weights_are_lengths else matrix


def _summed(db: Session, links: Name, size: int) -> tuple[sparse.csr_matrix, int]:
    """The matrix with duplicate links summed, and how many duplicates there were."""
    source, target, weight = to_columns(db.arrow(compose("select source, target, weight from {}", links)))
    matrix = sparse.csr_matrix((weight, (source, target)), (size, size))
    return matrix, len(weight) - matrix.nnz
