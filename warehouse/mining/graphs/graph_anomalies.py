"""The `graph-anomalies` method."""

from dataclasses import replace
from typing import Literal, Self

from pydantic import Field, model_validator

from warehouse.engine.render import Name, compose, render
from warehouse.errors import OptionError, counted
from warehouse.mining.graphs.edges import NO_EDGES, Graph, WeightedEdges, number_graph, read_links
from warehouse.mining.method import Job, OptionalColumn, Result, Seed
from warehouse.project.declaration import Several

MIN_HISTORY = 2  # earlier periods that are needed to score a period


class GraphAnomalies(WeightedEdges):
    main_options = ("source", "target", "basket", "item", "time", "min_score")

    kind: Several[Literal["degree", "ties", "change"]] = Field(
        [], description="What to look for. Default: degree and ties, and change if time is given."
    )
    time: OptionalColumn = Field(None, description="The column with each edge's date, or period number.")
    grain: Literal["hour", "day", "week", "month", "quarter", "year"] = Field(
        "month", description="The periods into which dates are grouped."
    )
    history: int = Field(6, ge=MIN_HISTORY, le=100, description="How many earlier periods a period is compared with.")
    min_score: float = Field(
        4, ge=0, allow_inf_nan=False, description="The least score to report, in standard deviations."
    )
    seed: Seed = 0

    @model_validator(mode="after")
    def _change_needs_time(self) -> Self:
        if not self.time and ("change" in self.kind or self.model_fields_set & {"grain", "history"}):
            raise OptionError("time", "change over time needs the column with each edge's date.")
        return self


def graph_anomalies(job: Job, options: GraphAnomalies) -> Result:
    """Find nodes with an unusual degree, unusual ties across communities, or a sudden change over time."""
    db = job.db
    kinds = options.kind or ["degree", "ties", "change"]
    notes: list[str] = []
    graph = number_graph(job, read_links(job, options, notes, weight=options.weight))
    graph = replace(graph, edges=db.step("stored_edges", compose("select * from {}", graph.edges)))

    findings = []
    if "change" in kinds and options.time:
        findings.append(_change_anomalies(job, options, options.time, notes))
    if "degree" in kinds:
        findings.append(db.view("degree_anomalies", render("mining/graphs/degree_anomalies", graph=graph)))
    if "ties" in kinds:
        findings.append(_tie_anomalies(job, options, graph))
    found = db.step("anomalies", render("mining/graphs/anomalies", findings=findings, min_score=options.min_score))
    if graph.is_empty(job):
        notes.append(NO_EDGES)
    elif not db.count(found):
        notes.append(f"No node scores {options.min_score:g} or more. Lower min_score to see the highest scores.")
    return Result(compose("select * from {} order by score desc, node, kind", found), notes=notes)


def _tie_anomalies(job: Job, options: GraphAnomalies, graph: Graph) -> Name:
    from warehouse.mining.graphs.partition import partition

    members, _ = partition(job, graph, seed=options.seed)
    ties = job.db.view("node_ties", render("mining/graphs/node_ties", graph=graph, members=members))
    return job.db.view("tie_anomalies", render("mining/graphs/tie_anomalies", graph=graph, ties=ties))


def _change_anomalies(job: Job, options: GraphAnomalies, time: str, notes: list[str]) -> Name:
    db = job.db
    if job.is_numeric(time):
        period = compose("{}", Name(time))
    elif job.columns[time].startswith(("DATE", "TIMESTAMP")):
        kind = "cast(date_trunc({}, {}) as timestamp)" if options.grain == "hour" else "date(date_trunc({}, {}))"
        period = compose(kind, options.grain, Name(time))
    else:
        raise OptionError("time", f'column "{time}" holds {job.columns[time]}, not dates or numbers.')
    if undated := db.value(compose("select count(*) from {} where {} is null", job.source, Name(time))):
        notes.append(f"Left {counted(undated, 'row')} with no time out of the search for changes.")

    every_basket = options.model_copy(update={"min_baskets": 1})
    links = read_links(job, every_basket, [], weight=options.weight, group_key=period)
    activity = db.step("node_activity", render("mining/graphs/node_activity", links=links))
    periods = db.value(compose("select count(distinct period) from {}", activity))
    if periods <= MIN_HISTORY:
        notes.append(f"The edges cover {counted(periods, 'period')}: too few to see a change. Try a finer grain.")
    query = render(
        "mining/graphs/change_anomalies",
        activity=activity,
        history=options.history,
        min_history=MIN_HISTORY,
        grain=None if job.is_numeric(time) else options.grain,
    )
    return db.view("change_anomalies", query)
