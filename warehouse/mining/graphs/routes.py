"""Shortest paths by scipy's Dijkstra, traced back into lists of nodes."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse.csgraph import dijkstra

from warehouse.errors import DataError
from warehouse.mining.graphs.edges import Graph
from warehouse.mining.graphs.matrix import adjacency
from warehouse.mining.method import Job

MAX_SEARCH = 2_000_000_000  # searches times nodes
MAX_STOPS = 100_000_000  # nodes on all paths together
BATCH_CELLS = 1_000_000
SCHEMA = pa.schema(
    {"source": pa.int32(), "target": pa.int32(), "distance": pa.float64(), "stops": pa.list_(pa.int32())}
)
NARROW = "Name fewer nodes in start or end"


def shortest_routes(
    job: Job,
    graph: Graph,
    starts: list[int] | None,
    ends: list[int] | None,
    directed: bool,
    max_distance: float | None,
) -> pa.Table:
    """A row per connected pair of different nodes. `stops` holds the ids on its path, counted from 1."""
    matrix = adjacency(job.db, graph)
    roots, goals = (np.array(ids or np.arange(graph.size), np.int32) for ids in (starts, ends))
    backwards = len(goals) < len(roots)  # one search serves any number of goals
    if backwards:
        matrix, roots, goals = matrix.T.tocsr(), goals, roots
    if len(roots) * graph.size > MAX_SEARCH:
        raise DataError(
            f"Searching {graph.size:,} nodes from each of {len(roots):,} is past the limit of "
            f"{MAX_SEARCH:,} pairs.\n{NARROW}."
        )

    batches, room = [], MAX_STOPS
    limit = np.inf if max_distance is None else max_distance * (1 + 1e-12)  # 0.1 + 0.2 is within 0.3
    at_once = max(1, BATCH_CELLS // max(1, graph.size))
    for done in range(0, len(roots), at_once):
        job.progress.update(f"{done:,} of {len(roots):,} searches")
        batch = roots[done : done + at_once]
        distances, previous = dijkstra(matrix, directed, batch, return_predecessors=True, limit=limit)
        searches, places = np.nonzero(previous[:, goals] >= 0)
        reached = goals[places]
        stops = _trace(previous, searches, reached, backwards, room)
        room -= len(stops.values)
        pair = [reached, batch[searches]] if backwards else [batch[searches], reached]
        batches.append(pa.record_batch([*pair, distances[searches, reached], stops], SCHEMA))
    return pa.Table.from_batches(batches, SCHEMA)


def _trace(
    previous: NDArray[np.int32],
    searches: NDArray[np.intp],
    reached: NDArray[np.int32],
    backwards: bool,
    room: int,
) -> pa.ListArray:
    """Walks all paths at once, from the node reached to the root of its search."""
    lengths = _depths(previous)[searches, reached] + 1
    if lengths.sum() > room:
        raise DataError(
            f"The paths pass through more than {MAX_STOPS:,} nodes in all, which is the limit.\n"
            f"{NARROW}, or set max_distance."
        )
    offsets = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
    stops = np.empty(offsets[-1], np.int32)
    places, step = (offsets[:-1], 1) if backwards else (offsets[1:] - 1, -1)
    while len(reached):
        stops[places] = reached + 1
        reached = previous[searches, reached]
        going = reached >= 0
        searches, reached, places = searches[going], reached[going], places[going] + step
    return pa.ListArray.from_arrays(offsets, stops)


def _depths(previous: NDArray[np.int32]) -> NDArray[np.int32]:
    """Each node's hops from the root, by pointer doubling: a round for each doubling of the depth."""
    depths = (previous >= 0).astype(np.int32)
    above = np.where(depths, previous, np.arange(previous.shape[1], dtype=np.int32))
    while (further := np.take_along_axis(depths, above, axis=1)).any():
        depths += further
        above = np.take_along_axis(above, above, axis=1)
    return depths
