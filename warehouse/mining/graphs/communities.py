"""The `communities` method."""

from typing import Literal, Self

from pydantic import Field, model_validator

from warehouse.engine.render import render
from warehouse.errors import OptionError
from warehouse.mining.graphs.edges import NO_EDGES, WeightedEdges, number_graph, read_links
from warehouse.mining.method import Job, Result, Seed


class Communities(WeightedEdges):
    main_options = ("source", "target", "weight", "basket", "item", "algorithm")

    basket_weight: Literal["lift", "count"] = Field(
        "lift", description="With basket: what weighs a pair of items. By count, best sellers draw all others to them."
    )
    algorithm: Literal["louvain", "spectral"] = Field(
        "louvain", description="Louvain finds the number of communities itself; spectral takes k."
    )
    k: int | None = Field(None, ge=2, le=1000, description="For spectral: how many communities.")
    resolution: float = Field(
        1, gt=0, le=1_000_000, description="For Louvain: above 1 gives more and smaller communities."
    )
    restarts: int | None = Field(
        None,
        ge=1,
        description="For Louvain: keep the best of this many runs. Default: 30, or fewer on large graphs.",
    )
    seed: Seed = 0

    @model_validator(mode="after")
    def _options_match_algorithm(self) -> Self:
        if self.algorithm == "louvain" and self.k:
            raise OptionError("k", "Louvain finds the number itself. Set resolution, or algorithm spectral.")
        if self.algorithm == "spectral" and not self.k:
            raise OptionError("k", "spectral needs the number of communities.")
        if self.algorithm == "spectral" and (self.restarts or self.resolution != 1):
            raise OptionError("restarts" if self.restarts else "resolution", "it applies only to Louvain.")
        return self


def communities(job: Job, options: Communities) -> Result:
    """Find groups of nodes that are more densely connected to each other than to the rest.

    The side result `summary` has a row per community.
    """
    from warehouse.mining.graphs.partition import partition

    notes: list[str] = []
    links = read_links(job, options, notes, weight=options.weight, by_lift=options.basket_weight == "lift")
    graph = number_graph(job, links)
    members, modularity = partition(
        job, graph, seed=options.seed, k=options.k, resolution=options.resolution, restarts=options.restarts
    )
    notes.append(NO_EDGES if modularity is None else f"Modularity is {modularity:.4f}.")
    ties = job.db.view("node_ties", render("mining/graphs/node_ties", graph=graph, members=members))
    return Result(
        render("mining/graphs/communities", graph=graph, members=members),
        sides={"summary": render("mining/graphs/community_summary", ties=ties, resolution=options.resolution)},
        notes=notes,
    )
