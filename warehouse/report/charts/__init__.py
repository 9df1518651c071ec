"""The visualization of each mining method: a function from a `Model` to blocks."""

from collections.abc import Callable, Iterator

from warehouse.mining import registry
from warehouse.report import frames
from warehouse.report.blocks import Block, Message, Table
from warehouse.report.charts import classify, clusters, graphs, patterns, scaling, series
from warehouse.report.model import Model

METHOD_BLOCKS: dict[str, Callable[[Model], Iterator[Block]]] = {
    "itemsets": patterns.itemsets,
    "rules": patterns.rules,
    "sequences": patterns.sequences,
    "normalize": scaling.normalize,
    "sample": scaling.sample,
    **{method: clusters.clusters for method, family in registry.FAMILIES.items() if family == "clusters"},
    "decompose": series.decompose,
    "periods": series.periods,
    "forecast": series.forecast,
    "similar": series.similar,
    "communities": graphs.communities,
    "graph-anomalies": graphs.anomalies,
    "paths": graphs.paths,
    "subgraphs": graphs.subgraphs,
    "classify": classify.classify,
}


def model_blocks(model: Model) -> list[Block]:
    """A model's charts and tables, followed by its remaining side results as collapsed tables."""
    if not model.db.count(model.sides.get("spectrum", model.main)):  # a spectrum is worth seeing even with no peak
        return [Message("The result has no rows.")]
    with model.db.scope():
        blocks = list(METHOD_BLOCKS.get(model.method, _result_table)(model))
    shown = {block.title.lower() for block in blocks if isinstance(block, Table)}
    others = (model.side_table(key, folded=True) for key in model.sides if key.replace("_", " ") not in shown)
    return blocks + [table for table in others if table.frame.rows]


def _result_table(model: Model) -> Iterator[Block]:
    yield Table("Result", frames.first_rows(model.db, model.main, model.max_rows))
