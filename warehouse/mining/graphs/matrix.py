"""A graph as the sparse matrix that scipy and scikit-network take."""

from scipy import sparse

from warehouse.engine.render import Name, compose
from warehouse.engine.session import Session
from warehouse.mining.graphs.edges import Graph


def adjacency(db: Session, graph: Graph) -> sparse.csr_matrix:
    """Each edge once, from source to target. The matrix does not depend on the order of the rows."""
    matrix, repeats = _summed(db, graph.links, graph.size)  # scipy merges repeats more cheaply than SQL
    return _summed(db, graph.edges, graph.size)[0] if repeats and graph.lengths else matrix


def _summed(db: Session, links: Name, size: int) -> tuple[sparse.csr_matrix, int]:
    rows = db.relation(compose("select source, target, weight from {}", links)).to_arrow_table()
    source, target, weight = (column.to_numpy() for column in rows.columns)
    matrix = sparse.csr_matrix((weight, (source, target)), (size, size))
    return matrix, len(rows) - matrix.nnz
