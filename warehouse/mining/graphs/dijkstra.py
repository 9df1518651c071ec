"""Shortest paths by Dijkstra's algorithm (scipy's), traced back into lists of nodes."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse.csgraph import dijkstra

from warehouse.engine.arrays import to_arrow, to_lists
from warehouse.errors import DataError
from warehouse.mining.graphs.edges import Graph
from warehouse.mining.graphs.matrix import adjacency
from warehouse.mining.method import Job

MAX_SEARCH = 2_000_000_000  # searches times nodes
MAX_PATH_NODES = 100_000_000  # nodes on all paths together
BATCH_CELLS = 1_000_000  # searches times nodes in one call
SCHEMA = pa.schema(
    {"source": pa.int32(), "target": pa.int32(), "distance": pa.float64(), "node_ids": pa.large_list(pa.int32())}
)
ADVICE = "Name fewer nodes in start or end"


def shortest_paths(
    job: Job,
    graph: Graph,
    starts: list[int] | None,
    ends: list[int] | None,
    directed: bool,
    max_distance: float | None,
) -> pa.Table:
    """A row per connected pair of different nodes. `node_ids` holds the ids on its path, counted from 1."""
    matrix = adjacency(job.db, graph)
    roots, goals = (np.array(ids or np.arange(graph.size), np.int32) for ids in (starts, ends))
    backwards = len(goals) < len(roots)  # one search serves any number of goals
    if backwards:
        matrix, roots, goals = matrix.T.tocsr(), goals, roots
    if len(roots) * graph.size > MAX_SEARCH:
        raise DataError(
            f"Searching {graph.size:,} nodes from each of {len(roots):,} is past the limit of "
            f"{MAX_SEARCH:,} pairs.\n{ADVICE}."
        )

    batches, nodes_left = [], MAX_PATH_NODES
    limit = np.inf if max_distance is None else max_distance * (1 + 1e-12)  # 0.1 + 0.2 is within 0.3
    batch_size = max(1, BATCH_CELLS // max(1, graph.size))
    for done in range(0, len(roots), batch_size):
        job.progress.update(f"{done:,} of {len(roots):,} searches")
        batch = roots[done : done + batch_size]
        distances, predecessors = dijkstra(matrix, directed, batch, return_predecessors=True, limit=limit)
        searches, indexes = np.nonzero(predecessors[:, goals] >= 0)
        reached = goals[indexes]
        node_ids = _trace(predecessors, searches, reached, backwards, nodes_left)
        nodes_left -= len(node_ids.values)
        pair = [reached, batch[searches]] if backwards else [batch[searches], reached]
        batches.append(pa.record_batch([*map(to_arrow, [*pair, distances[searches, reached]]), node_ids], SCHEMA))
    return pa.Table.from_batches(batches, SCHEMA)


def _trace(
    predecessors: NDArray[np.int32],
    searches: NDArray[np.intp],
    reached: NDArray[np.int32],
    backwards: bool,
    nodes_left: int,
) -> pa.Array:
    """Follows the predecessors of all paths at once, from the node reached back to the root of its search.

    `predecessors` has shape (n_searches, n_nodes); `searches` and `reached` have shape (n_paths,).
    """
    lengths = _depths(predecessors)[searches, reached] + 1
    if lengths.sum() > nodes_left:
        raise DataError(
            f"The paths pass through more than {MAX_PATH_NODES:,} nodes in all, which is the limit.\n"
            f"{ADVICE}, or set max_distance."
        )
    ends, node_ids = lengths.cumsum(), np.empty(lengths.sum(), np.int32)
    indexes, step = (ends - lengths, 1) if backwards else (ends - 1, -1)
    while len(reached):
        node_ids[indexes] = reached + 1
        reached = predecessors[searches, reached]
        unfinished = reached >= 0
        searches, reached, indexes = searches[unfinished], reached[unfinished], indexes[unfinished] + step
    return to_lists(node_ids, lengths)


def _depths(predecessors: NDArray[np.int32]) -> NDArray[np.int32]:
    """Each node's hops from the root, by pointer doubling: a round for each doubling of the depth."""
    depths = (predecessors >= 0).astype(np.int32)
    ancestors = np.where(depths, predecessors, np.arange(predecessors.shape[1], dtype=np.int32))
    while (further := np.take_along_axis(depths, ancestors, axis=1)).any():
        depths += further
        ancestors = np.take_along_axis(ancestors, ancestors, axis=1)
    return depths
