"""Communities, odd nodes, paths and subgraphs."""

from collections.abc import Iterator

from warehouse.engine.render import Sql, compose, render
from warehouse.mining.graphs.edges import WeightedEdges, number_graph, read_links
from warehouse.mining.method import Job
from warehouse.report import frames
from warehouse.report.blocks import Block, Chart, Figures, Table, percent
from warehouse.report.model import Model

MOST_NODES = 150
TIES_PER_NODE = 4
MOST_COMMUNITIES = 12
MOST_SHAPES = 12


def communities(model: Model) -> Iterator[Block]:
    db = model.db
    pattern = "select count(*), sum(size), sum(modularity), sum(inside_weight), sum(outside_weight) / 2 from {}"
    [(count, size, modularity, inside, between)] = db.rows(compose(pattern, model.sides["summary"]))
    yield Figures(
        {
            "Communities": count,
            "Nodes": size,
            "Modularity": modularity,
            "Weight within communities": percent(inside / (inside + between)) if inside or between else None,
        }
    )
    if edges := model.from_input(_named_edges):
        query = render(
            "report/strongest_ties",
            edges=edges,
            members=model.main,
            most_nodes=MOST_NODES,
            most_communities=MOST_COMMUNITIES,
            ties_per_node=TIES_PER_NODE,
        )
        ties = frames.whole(db, query)
        nodes = len({tie[end] for tie in ties.records() for end in ("source", "target")})
        which = f"A sample of {nodes:,} of {size:,} nodes, the most tied of the largest communities"
        note = f"{which if nodes < size else 'Every node'}, with up to {TIES_PER_NODE} of its strongest ties each."
        if ties.rows:
            yield Chart("communityNetwork", "Network", {"ties": ties}, note=note)
    bars = Chart("bars", "Sizes", settings={"label": "top_nodes", "value": "size", "colour": "community"})
    yield model.side("summary", charts=[] if edges else [bars])
    yield Table("Members", frames.first(db, model.main, model.room), folded=True)


def anomalies(model: Model) -> Iterator[Block]:
    yield Table(
        "Anomalies",
        frames.first(model.db, model.main, model.room),
        filters=["node", "kind"],
        minimums=["score"],
        charts=[Chart("bars", "Score", settings={"label": "node", "value": "score", "group": "kind"})],
    )


def paths(model: Model) -> Iterator[Block]:
    frame = frames.first(model.db, model.without_texts(model.main), model.room, "paths")
    yield Table(
        "Paths", frame, filters=["source", "target"], minimums=["hops"], charts=[Chart("pathNetwork", "Routes")]
    )


def subgraphs(model: Model) -> Iterator[Block]:
    query = render("report/subgraph_edges", patterns=model.main)
    frame = frames.first(model.db, model.db.view("shapes", query), model.room // 4, "patterns")
    settings = {"directed": model.options.get("directed", False), "most": MOST_SHAPES}
    yield Table(
        "Patterns",
        frame,
        first=["pattern", "size", "count", "support"],
        filters=["pattern"],
        minimums=["size", "support"],
        charts=[Chart("subgraphs", "Shapes", settings=settings)],
    )


def _named_edges(job: Job, options: WeightedEdges) -> Sql:
    graph = number_graph(job, read_links(job, options, [], weight=options.weight))
    return render("report/named_edges", graph=graph)
