"""Frequent subgraph mining by level-wise candidate generation, as in FSG (Kuramochi and Karypis, 2001).

Frequent patterns are extended by one edge, and a candidate is counted only if all its subpatterns are frequent.
"""

from collections import defaultdict
from functools import partial

import numpy as np
import pyarrow as pa

from warehouse.engine.arrays import to_columns, to_lists, to_table
from warehouse.engine.render import Name, compose, render
from warehouse.errors import DataError, counted
from warehouse.mining.graphs.matching import GraphIndex, StepLimitError
from warehouse.mining.graphs.patterns import IN, EdgeType, Pattern, canonical
from warehouse.mining.method import Job

EXTENSIONS_PER_PATTERN = 20  # extensions that one level may try, for each pattern that max_patterns allows


def frequent_patterns(
    job: Job, nodes: Name, arcs: Name, by_graph: bool, min_count: int, max_size: int, max_patterns: int
) -> pa.Table:
    """A row of (rank, labels, edges, count) for each frequent pattern. An edge is [source, target, label]."""
    index = _build_index(job, nodes, arcs, by_graph, min_count)
    count = partial(index.count, min_count=min_count, by_graph=by_graph)
    types_by_label: dict[int, list[EdgeType]] = defaultdict(list)
    for edge_type in index.edge_types:
        types_by_label[edge_type.node_label].append(edge_type)

    def limit_error(what: str, size: int) -> DataError:
        fewer = f", set max_size to {size - 1}" if size > 1 else ""
        return DataError(
            f"With a count of {min_count:,}, there are {what} at {counted(size, 'edge')}.\n"
            f"Raise the threshold{fewer}, or raise max_patterns from {max_patterns:,}."
        )

    found: dict[Pattern, int] = {}
    candidates = {
        canonical((source, target), [(0, 1, label)], directed=bool(direction))
        for source, target, label, direction in index.edge_types
        if direction != IN
    }
    for size in range(1, max_size + 1):
        level = []
        for done, pattern in enumerate(sorted(candidates)):
            job.progress.update(f"{counted(size, 'edge')}: {done:,} of {len(candidates):,} candidates")
            try:
                support = count(pattern)
            except StepLimitError:
                raise DataError(
                    f"The graph is too dense to search for patterns of {counted(size, 'edge')}.\n"
                    "Lower max_size, or leave out the best connected nodes with where."
                ) from None
            if support >= min_count:
                found[pattern] = support
                level.append(pattern)
            if len(found) > max_patterns:
                raise limit_error("too many frequent subgraphs", size)
        if size < max_size:
            n_extensions = sum(len(types_by_label[label]) for pattern in level for label in pattern.labels)
            if n_extensions > EXTENSIONS_PER_PATTERN * max_patterns:
                raise limit_error(f"{n_extensions:,} candidates", size + 1)
            extensions = {larger for pattern in level for larger in pattern.extensions(types_by_label)}
            candidates = {each for each in extensions if all(smaller in found for smaller in each.subpatterns())}
    labels = np.array([label for pattern in found for label in pattern.labels], np.int64)
    edges = np.array([edge for pattern in found for edge in pattern.edges], np.int64)
    return to_table(
        {
            "rank": np.arange(len(found)),
            "labels": to_lists(labels, [len(pattern.labels) for pattern in found]),
            "edges": to_lists(to_lists(edges.ravel(), [3] * len(edges)), [len(pattern.edges) for pattern in found]),
            "count": np.fromiter(found.values(), np.int64),
        }
    )


def _build_index(job: Job, nodes: Name, arcs: Name, by_graph: bool, min_count: int) -> GraphIndex:
    db = job.db
    query = render("mining/graphs/frequent_edge_types", arcs=arcs, by_graph=by_graph, min_count=min_count)
    edge_types = db.step("frequent_edge_types", query)
    listed = db.rows(compose("select * exclude (edge_type) from {} order by edge_type", edge_types))
    kept = compose("select node, edge_type, neighbour from {} natural join {} order by all", arcs, edge_types)
    units = compose("select {} as unit from {} order by id", Name("graph" if by_graph else "id"), nodes)
    return GraphIndex.build(
        [EdgeType(*row) for row in listed], to_columns(db.arrow(kept)), *to_columns(db.arrow(units))
    )
