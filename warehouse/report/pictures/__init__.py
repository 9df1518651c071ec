"""The picture of each mining method: a function from a `Model` to blocks."""

from collections.abc import Callable, Iterator

from warehouse.mining import registry
from warehouse.report import frames
from warehouse.report.blocks import Block, Message, Table
from warehouse.report.model import Model
from warehouse.report.pictures import classify, clusters, graphs, patterns, scaling, series

PICTURES: dict[str, Callable[[Model], Iterator[Block]]] = {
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


def picture(model: Model) -> list[Block]:
    """A model's picture, and then every side result that it does not show as a table, folded."""
    if not model.db.count(model.sides.get("spectrum", model.main)):  # that is worth seeing with no peak in it
        return [Message("The result has no rows.")]
    with model.db.scope():
        blocks = list(PICTURES.get(model.method, _plain)(model))
    shown = {block.title.lower() for block in blocks if isinstance(block, Table)}
    others = (model.side(key, folded=True) for key in model.sides if key.replace("_", " ") not in shown)
    return blocks + [table for table in others if table.frame.rows]


def _plain(model: Model) -> Iterator[Block]:
    yield Table("Result", frames.first(model.db, model.main, model.room))
