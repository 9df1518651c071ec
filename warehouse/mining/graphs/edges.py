"""Turns an edge table, or baskets, into numbered nodes and the edges between them.

A *link* is one input row or co-purchase. An *edge* is all the links between two nodes, merged.
"""

from dataclasses import dataclass
from typing import Self

from pydantic import Field, model_validator

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.errors import DataError, OptionError, counted
from warehouse.mining.method import Columns, Job, OptionalColumn, Options

MAX_BASKET_PAIRS = 2_000_000_000
NO_EDGES = "The graph has no edges."


class Edges(Options):
    """The options that say where a graph's edges are."""

    repeats_input = False

    source: OptionalColumn = Field(
        None, description="The column with one end of each edge. Default: the column named source."
    )
    target: OptionalColumn = Field(None, description="The column with the other end. Default: the column named target.")
    basket: Columns = Field(
        [], description="Instead of source and target: link the items that share a value of these columns."
    )
    item: OptionalColumn = Field(None, description="With basket: the column whose values are the nodes.")
    min_baskets: int = Field(1, ge=1, description="With basket: how many baskets two items must share.")

    @model_validator(mode="after")
    def _one_kind_of_input(self) -> Self:
        if bool(self.basket) != bool(self.item):
            raise OptionError("item" if self.basket else "basket", "co-purchases need both basket and item.")
        if not self.basket and self.min_baskets > 1:
            raise OptionError("min_baskets", "it applies only to co-purchases: set basket and item.")
        for option in ("source", "target", "weight", "directed", "source_label", "target_label", "edge_label"):
            if self.basket and getattr(self, option, None):
                raise OptionError(option, "it is for a table of edges, so it cannot go with basket and item.")
        return self

    def with_default_columns(self, job: Job) -> Self:
        """These options, with source and target filled in from the columns of those names."""
        if self.basket:
            return self
        ends = {end: getattr(self, end) or job.column(end, end) for end in ("source", "target")}
        if ends["source"] == ends["target"]:
            raise OptionError("target", "it names the same column as source.")
        return self.model_copy(update=ends)


class WeightedEdges(Edges):
    weight: OptionalColumn = Field(
        None, description="The column with each edge's strength. Default: 1 a row. Repeated edges add up."
    )


@dataclass(frozen=True)
class Graph:
    nodes: Name  # columns: id (from 0, in sorted order), node
    links: Name  # columns: source, target (ids; never equal; source < target unless directed), weight
    edges: Name  # the same columns, with duplicates merged
    size: int  # the number of nodes
    weights_are_lengths: bool  # whether weights are lengths, not strengths

    def is_empty(self, job: Job) -> bool:
        return not job.db.rows(compose("select 1 from {} limit 1", self.links))


def read_links(
    job: Job,
    options: Edges,
    notes: list[str],
    *,
    weight: str | None = None,
    group_key: Sql | None = None,
    label: str | None = None,
    by_lift: bool = False,
    weights_are_lengths: bool = False,
) -> Name:
    """Rows of (group_key, source, target, weight, label), where `group_key` is a period or a graph's name.

    A self-loop, or a row with a NULL end or a strength of 0, is not an edge, but its nodes are still part of the graph.
    Co-purchases are weighted by their baskets or, `by_lift` and with no `group_key`, by their lift.
    """
    if options.basket:
        return _co_purchases(job, options, group_key, by_lift)
    options = options.with_default_columns(job)
    if weight:
        job.require_numbers("weight", weight)
    columns = {"weight": weight, "group_key": group_key, "label": label}
    links = job.db.view("links", render("mining/graphs/links", rows=job.source, options=options, **columns))
    query = render("mining/graphs/invalid_links", links=links)
    [(null_ends, self_loops, zero_weights, bad_weights, example)] = job.db.rows(query)
    if bad_weights:
        raise DataError(
            f'Column "{weight}" is negative, NULL or not finite in {counted(bad_weights, "row")}, such as {example}.'
            "\nLeave those rows out with where, or mine a SELECT that corrects them."
        )
    if null_ends:
        notes.append(f"Left out {counted(null_ends, 'edge')} with a NULL end.")
    if self_loops:
        notes.append(f"Left out {counted(self_loops, 'edge')} from a node to itself.")
    if zero_weights and not weights_are_lengths:
        notes.append(f"Left out {counted(zero_weights, 'edge')} with a weight of 0.")
    return links


def number_graph(job: Job, links: Name, *, directed: bool = False, weights_are_lengths: bool = False) -> Graph:
    """Numbers the nodes and merges duplicate edges: strengths are summed, and of lengths the shortest is kept."""
    db = job.db
    nodes = db.step("nodes", render("mining/graphs/nodes", links=links))
    settings = {"directed": directed, "weights_are_lengths": weights_are_lengths}
    numbered = db.view("numbered_links", render("mining/graphs/numbered_links", links=links, nodes=nodes, **settings))
    edges = db.view("edges", render("mining/graphs/edges", links=numbered, weights_are_lengths=weights_are_lengths))
    return Graph(nodes, numbered, edges, db.count(nodes), weights_are_lengths)


def _co_purchases(job: Job, options: Edges, group_key: Sql | None, by_lift: bool) -> Name:
    db = job.db
    lines = db.step(
        "basket_items", render("mining/graphs/basket_lines", rows=job.source, options=options, group_key=group_key)
    )
    sizes = compose("select count(*) as items from {} group by group_key, basket", lines)
    [(pairs, largest)] = db.rows(compose("select sum(items * (items - 1) // 2), max(items) from ({})", sizes))
    if pairs and pairs > MAX_BASKET_PAIRS:
        raise DataError(
            f"The baskets hold {pairs:,} pairs of items, and the limit is {MAX_BASKET_PAIRS:,}. "
            f"The largest has {largest:,} items.\nLeave out such baskets with where, or use a coarser item."
        )
    return db.step(
        "co_purchases",
        render("mining/graphs/co_purchases", lines=lines, min_baskets=options.min_baskets, by_lift=by_lift),
    )
