"""The `subgraphs` method."""

from typing import Self

from pydantic import Field, model_validator

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.errors import DataError, OptionError
from warehouse.mining.graphs.edges import Edges, read_links
from warehouse.mining.method import Job, OptionalColumn, Result
from warehouse.mining.patterns.limit import MaxPatterns
from warehouse.mining.patterns.thresholds import Support


class Subgraphs(Support, Edges):
    main_options = ("source", "target", "graph", "source_label", "target_label", "basket", "item", "min_count")

    graph: OptionalColumn = Field(
        None, description="The column that says which graph an edge is in. Default: all are one graph."
    )
    source_label: OptionalColumn = Field(None, description="The column with the source node's label.")
    target_label: OptionalColumn = Field(None, description="The column with the target node's label.")
    edge_label: OptionalColumn = Field(None, description="The column with the edge's label.")
    item_label: OptionalColumn = Field(None, description="With basket: the column with the item's label.")
    directed: bool = Field(False, description="Edges lead from source to target.")
    max_size: int = Field(4, ge=1, le=4, description="The most edges in a pattern.")
    max_patterns: MaxPatterns = 50_000

    @model_validator(mode="after")
    def _labels_match_input(self) -> Self:
        if self.item_label and not self.basket:
            raise OptionError("item_label", "it is for co-purchases. Set source_label and target_label.")
        if bool(self.source_label) != bool(self.target_label):
            missing = "target_label" if self.source_label else "source_label"
            raise OptionError(missing, "both ends of an edge need a label, or neither.")
        return self


def subgraphs(job: Job, options: Subgraphs) -> Result:
    """Find the connected, labelled patterns of up to four edges that recur in one graph or across many."""
    from warehouse.mining.graphs.growth import frequent_patterns

    db = job.db
    notes: list[str] = []
    group_key = compose("{}", Name(options.graph) if options.graph else 0)
    links = read_links(job, options, notes, group_key=group_key, label=options.edge_label)
    nodes = _labelled_nodes(job, options.with_default_columns(job), group_key, notes)
    query = "select row_number() over (order by label) as id, label from (select distinct label from {})"
    edge_labels = db.step("edge_labels", compose(query, links))
    shared = {"nodes": nodes, "edge_labels": edge_labels, "directed": options.directed}
    arcs = db.step("arcs", render("mining/graphs/arcs", links=links, **shared))
    total = db.value(compose("select count(distinct {}) from {}", Name("graph" if options.graph else "id"), nodes))
    min_count = options.min_count_among(total)
    by_graph = bool(options.graph)
    patterns = frequent_patterns(job, nodes, arcs, by_graph, min_count, options.max_size, options.max_patterns)
    if not len(patterns):
        notes.append(f"No type of edge reaches a count of {min_count:,}. Lower the threshold.")
    main = render("mining/graphs/subgraphs", patterns=db.share("frequent_patterns", patterns), total=total, **shared)
    return Result(main, notes=notes)


def _labelled_nodes(job: Job, options: Subgraphs, group_key: Sql, notes: list[str]) -> Name:
    db = job.db
    labelled = (
        [(options.item, options.item_label)]
        if options.basket
        else [(options.source, options.source_label), (options.target, options.target_label)]
    )
    query = render("mining/graphs/labelled_nodes", rows=job.source, labelled=labelled, group_key=group_key)
    nodes = db.step("labelled_nodes", query)
    conflicts = compose("select node, label, second_label from {} where second_label is not null order by id", nodes)
    for node, first, second in db.rows(compose("{} limit 1", conflicts)):
        raise DataError(
            f'Node {node} is labelled both "{first}" and "{second}".\n'
            "Give each node one label; or set graph, if these are nodes of different graphs."
        )
    if options.graph and db.rows(compose("select 1 from {} where {} is null limit 1", job.source, group_key)):
        notes.append(f'Left out the rows in which "{options.graph}" is NULL.')
    return nodes
