"""Grows frequent shapes an edge at a time."""

from collections import defaultdict
from functools import partial

import pyarrow as pa

from warehouse.engine.render import Name, compose, render
from warehouse.errors import DataError, counted
from warehouse.mining.graphs.matching import Index, TooHardError
from warehouse.mining.graphs.shapes import IN, Kind, Shape, canonical
from warehouse.mining.method import Job

TRIES_PER_PATTERN = 20
SCHEMA = pa.schema(
    {
        "rank": pa.int64(),
        "labels": pa.list_(pa.int64()),
        "edges": pa.list_(pa.list_(pa.int64())),
        "count": pa.int64(),
    }
)


def frequent_shapes(
    job: Job, nodes: Name, arcs: Name, *, by_graph: bool, min_count: int, max_size: int, max_patterns: int
) -> pa.Table:
    index = _index(job, nodes, arcs, by_graph, min_count)
    count = partial(index.count, min_count=min_count, by_graph=by_graph)
    leaving: dict[int, list[Kind]] = defaultdict(list)
    for kind in index.kinds:
        leaving[kind.here].append(kind)

    def refusal(what: str, size: int) -> DataError:
        fewer = f", set max_size to {size - 1}" if size > 1 else ""
        return DataError(
            f"With a count of {min_count:,}, there are {what} at {counted(size, 'edge')}.\n"
            f"Raise the threshold{fewer}, or raise max_patterns from {max_patterns:,}."
        )

    found: dict[Shape, int] = {}
    candidates = {
        canonical((kind.here, kind.there), [(0, 1, kind.label)], bool(kind.way))
        for kind in index.kinds
        if kind.way != IN
    }
    for size in range(1, max_size + 1):
        level = []
        for done, shape in enumerate(sorted(candidates)):
            job.progress.update(f"{counted(size, 'edge')}: {done:,} of {len(candidates):,} candidates")
            try:
                support = count(shape)
            except TooHardError:
                raise DataError(
                    f"The graph is too dense to search for patterns of {counted(size, 'edge')}.\n"
                    "Lower max_size, or leave out the best connected nodes with where."
                ) from None
            if support >= min_count:
                found[shape] = support
                level.append(shape)
            if len(found) > max_patterns:
                raise refusal("too many frequent subgraphs", size)
        if size < max_size:
            tries = sum(len(leaving[label]) for shape in level for label in shape.labels)
            if tries > TRIES_PER_PATTERN * max_patterns:
                raise refusal(f"{tries:,} candidates", size + 1)
            grown = {larger for shape in level for larger in shape.grown(leaving)}
            candidates = {shape for shape in grown if all(part in found for part in shape.shrunk())}
    rows = [
        {"rank": rank, "labels": shape.labels, "edges": shape.edges, "count": support}
        for rank, (shape, support) in enumerate(found.items())
    ]
    return pa.Table.from_pylist(rows, SCHEMA)


def _index(job: Job, nodes: Name, arcs: Name, by_graph: bool, min_count: int) -> Index:
    db = job.db
    kinds = db.step("kinds", render("mining/graphs/frequent_kinds", arcs=arcs, by_graph=by_graph, min_count=min_count))
    listed = db.rows(compose("select here, there, label, way from {} order by kind", kinds))
    kept = compose("select node, kind, other from {} natural join {} order by all", arcs, kinds)
    units = compose("select {} as unit from {} order by id", Name("graph" if by_graph else "id"), nodes)
    return Index.build(
        [Kind(*row) for row in listed],
        db.relation(kept).to_arrow_table(),
        db.relation(units).to_arrow_table()["unit"],
    )
