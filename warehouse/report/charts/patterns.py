"""Charts for itemsets, rules and sequential patterns."""

from collections.abc import Iterator

from warehouse.engine.render import Name, compose
from warehouse.report import frames
from warehouse.report.blocks import Block, Chart, KeyMetrics, Table, percent
from warehouse.report.frames import Frame
from warehouse.report.model import Model

MEASURES = ["support", "confidence", "lift"]


def rules(model: Model) -> Iterator[Block]:
    query = compose("select count(*), max(support), median(confidence), max(lift) from {}", model.main)
    [(count, support, confidence, lift)] = model.db.rows(query)
    yield KeyMetrics(
        {
            "Rules": count,
            "Highest support": percent(support),
            "Median confidence": percent(confidence),
            "Highest lift": lift,
        }
    )
    yield _rule_table(model, model.main)


def itemsets(model: Model) -> Iterator[Block]:
    yield from _patterns(model, "Itemsets", "items")


def sequences(model: Model) -> Iterator[Block]:
    yield from _patterns(model, "Patterns", "pattern")
    if model.db.count(model.sides["rules"]):
        yield _rule_table(model, model.sides["rules"])


def _rule_table(model: Model, table: Name) -> Table:
    frame = _sample(model, table, "rules", MEASURES)
    groups = _groups(frame, "antecedent")
    return Table(
        "Rules",
        frame,
        first=[*groups, "antecedent", "consequent", "count", *MEASURES, "value"],
        filters=[*groups, "antecedent", "consequent"],
        minimums=MEASURES,
        charts=[
            Chart("ruleScatter", "Support and confidence", half=True),
            Chart("ruleNetwork", "Network", half=True),
        ],
    )


def _patterns(model: Model, title: str, pattern: str) -> Iterator[Block]:
    frame = _sample(model, model.main, title.lower(), ["count", "size"])
    query = compose("select size, count(*) as count from {} group by 1 order by 1", model.main)
    sizes = frames.all_rows(model.db, query)
    yield KeyMetrics({title: frame.total, "Most items in one": sizes.rows[-1][0]})
    yield Table(
        title,
        frame,
        filters=[*_groups(frame, pattern), pattern],
        minimums=["size", "support"],
        charts=[
            Chart("bars", "Support", settings={"label": pattern, "value": "support", "group": "size"}, half=True),
            Chart("sizes", f"All {title.lower()}, by number of items", {"sizes": sizes}, half=True),
        ],
    )


def _sample(model: Model, table: Name, noun: str, best: list[str]) -> Frame:
    if noun == "rules" and (model.options.get("negative") or model.options.get("substitutes")):
        table = model.db.view("negated", compose("select * replace ([consequent_text] as consequent) from {}", table))
    return frames.sampled(model.db, model.without_text_columns(table), model.max_rows, noun, best)


def _groups(frame: Frame, pattern: str) -> list[str]:
    """The columns of `by`, which come first."""
    columns = list(frame.columns)
    return columns[: columns.index(pattern)]
