"""The `paths` method."""

from pydantic import Field

from warehouse.engine.render import compose, render
from warehouse.errors import OptionError, suggest
from warehouse.mining.graphs.edges import Edges, Graph, number_graph, read_links
from warehouse.mining.method import Job, OptionalColumn, Result
from warehouse.project.declaration import Several


class Paths(Edges):
    main_options = ("source", "target", "start", "end", "weight", "directed")

    start: Several[str] = Field([], description="The nodes that paths start from. Default: every node.")
    end: Several[str] = Field([], description="The nodes that paths lead to. Default: every node.")
    weight: OptionalColumn = Field(
        None, description="The column with each edge's length. Default: every edge has length 1."
    )
    directed: bool = Field(False, description="Follow edges only from source to target.")
    max_distance: float | None = Field(
        None, ge=0, allow_inf_nan=False, description="Leave out the paths that are longer than this."
    )


def paths(job: Job, options: Paths) -> Result:
    """Find the shortest path from each start node to each end node that it can reach."""
    from warehouse.mining.graphs.dijkstra import shortest_paths

    db = job.db
    notes: list[str] = []
    links = read_links(job, options, notes, weight=options.weight, weights_are_lengths=True)
    if options.basket:  # a count of shared baskets is not a length, so count hops
        links = db.view("hops", compose("select * replace (1e0 as weight) from {}", links))
    graph = number_graph(job, links, directed=options.directed, weights_are_lengths=True)
    starts, ends = _ids(job, graph, "start", options.start), _ids(job, graph, "end", options.end)
    found_paths = db.share(
        "shortest_paths", shortest_paths(job, graph, starts, ends, options.directed, options.max_distance)
    )
    if not db.count(found_paths):
        within = "" if options.max_distance is None else " within max_distance"
        notes.append(f"No path leads from a start node to a different end node{within}.")
    return Result(render("mining/graphs/paths", found_paths=found_paths, nodes=graph.nodes), notes=notes)


def _ids(job: Job, graph: Graph, option: str, nodes: list[str]) -> list[int] | None:
    """The numbers of the nodes that an option names, or None if it names none."""
    if not nodes:
        return None
    ids = dict(job.db.rows(render("mining/graphs/find_nodes", nodes=graph.nodes, wanted=nodes)))
    for node in nodes:
        if node not in ids:
            examples = job.db.rows(compose("select cast(node as text) from {} order by id limit 20000", graph.nodes))
            raise OptionError(option, f'the graph has no node "{node}". {suggest(node, (row[0] for row in examples))}')
    return sorted(set(ids.values()))
