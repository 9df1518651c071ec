"""The one list of mining methods. YAML, the command line, Python and the reference all come from it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, get_type_hints

from warehouse.engine import parse
from warehouse.engine.render import Name, Sql, compose
from warehouse.engine.session import Session, translate_sql_errors
from warehouse.engine.table_calls import replace_calls
from warehouse.errors import OptionError, UsageError, suggest
from warehouse.mining.method import NAMES_COLUMNS, Job, Options, Result

# Each method's package. `graph-anomalies` is the function `graph_anomalies` in mining/graphs/graph_anomalies.py.
PACKAGES = {
    "itemsets": "patterns",
    "rules": "patterns",
    "sequences": "sequences",
    "normalize": "scaling",
    "sample": "scaling",
    "kmeans": "clusters.kmeans",
    "pam": "clusters.medoids",
    "clara": "clusters.medoids",
    "clarans": "clusters.medoids",
    "dbscan": "clusters.density",
    "hdbscan": "clusters.density",
    "sting": "clusters.grid",
    "clique": "clusters.grid",
    "wavecluster": "clusters.grid",
    "decompose": "series",
    "periods": "series",
    "forecast": "series",
    "similar": "series",
    "communities": "graphs",
    "graph-anomalies": "graphs",
    "paths": "graphs",
    "subgraphs": "graphs",
    "classify": "classify",
}
FAMILIES = {name: package.partition(".")[0] for name, package in PACKAGES.items()}
FUNCTIONS = {name.replace("-", "_"): name for name in PACKAGES}  # each method by its name in SQL


@dataclass(frozen=True)
class Method:
    name: str
    function: Callable[[Job, Any], Result]

    @property
    def options(self) -> type[Options]:
        options: type[Options] = get_type_hints(self.function)["options"]
        return options

    def __call__(self, job: Job, options: Options) -> Result:
        """Applies `where`, checks the options that name columns, and mines."""
        if options.where:
            job = replace(
                job,
                source=_filtered(job.db, job.source, options.where),
                added=job.added and _filtered(job.db, job.added, options.where),
            )
        return self.function(job, _resolved(job, options))


def method(name: str) -> Method:
    name = FUNCTIONS.get(name, name)
    if name not in FAMILIES:
        raise OptionError("method", f'there is no method "{name}". {suggest(name, FAMILIES)}')
    function = name.replace("-", "_")
    return Method(name, getattr(import_module(f"warehouse.mining.{PACKAGES[name]}.{function}"), function))


def options_of(name: str) -> type[Options]:
    return method(name).options


def is_called_in(query: str) -> bool:
    """Whether some SQL calls a method as a table function."""
    return replace_calls(query, FUNCTIONS, lambda call: Sql("mined")) != query


def _filtered(db: Session, table: Name, where: str) -> Name:
    try:
        with translate_sql_errors():
            return db.view("filtered_input", compose("select * from {} where {}", table, parse.expression(where)))
    except UsageError as error:
        raise OptionError("where", str(error)) from None


def _resolved(job: Job, options: Options) -> Options:
    """The options with their columns checked and spelled as the input does, and their defaults filled in."""
    spelled: dict[str, object] = {}
    for option, field in type(options).model_fields.items():
        value = getattr(options, option)
        if NAMES_COLUMNS not in field.metadata or value is None:
            continue
        if isinstance(value, str):
            spelled[option] = job.column(option, value)
        else:
            spelled[option] = columns = [job.column(option, each) for each in value]
            if len(set(columns)) < len(columns):
                raise OptionError(option, "it names a column twice.")
    return options.model_copy(update=spelled | options.in_effect())
