"""Runs a mining method on Spark: the method's own function, given a session that translates its SQL."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from warehouse.engine.render import Sql, compose, names
from warehouse.errors import OptionError
from warehouse.mining.method import Job, OnDemand, Options, Result
from warehouse.mining.registry import Method

if TYPE_CHECKING:
    from warehouse.engine.spark.session import SparkSession

# The methods that run there, and the options that are overridden there. No override changes a result.
_PATTERN_OVERRIDES: dict[str, object] = {"headroom": 0, "sample": None}
METHODS: dict[str, dict[str, object]] = {
    "itemsets": _PATTERN_OVERRIDES,
    "rules": _PATTERN_OVERRIDES,
    "normalize": {"apply": "sql"},
    "kmeans": {},
}


def check(method: str, options: object) -> None:
    """Refuses what cannot run on Spark, before anything is started."""
    if method not in METHODS:
        raise OptionError("engine", f"{method} does not run on Spark, but on DuckDB. On Spark: {', '.join(METHODS)}.")
    if getattr(options, "algorithm", None) == "fpgrowth":
        raise OptionError("algorithm", "fpgrowth runs on one machine only. On Spark, auto gives the same rows.")


def mine(cluster: "SparkSession", method: Method, job: Job, options: Options) -> Result:
    """Takes a job for DuckDB, runs it on Spark, and returns queries that read the results in DuckDB."""
    if not cluster.is_on_cluster(job.source):
        needed = filter(options.needs_column(job.hierarchies), job.db.columns(job.source))
        projection = compose("select {} from {}", names(list(needed)) or Sql("*"), job.source)
        job = replace(job, source=job.db.view("needed_columns", projection))
    cluster.upload(job.source)
    cluster.unordered_steps = {"rows", "basket_numbers"}
    job, options = replace(job, db=cluster, added=None), options.model_copy(update=METHODS[method.name])
    if method.name == "kmeans":
        from warehouse.mining.clusters.kmeans.mllib import kmeans

        return replace(method, function=kmeans)(job, options)
    result = method(job, options)

    def side(key: str) -> Sql:
        return cluster.download(result.sides[key])

    return replace(
        result,
        main=cluster.download(result.main),
        sides=OnDemand({key: partial(side, key) for key in result.sides}),
        state={key: cluster.download(query) for key, query in result.state.items() if job.target},
    )
