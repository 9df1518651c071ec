"""Checks the SQL in a fact's measures and a bridge's weight. A cube computes it, but a mistake should stop the run."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

import duckdb

from warehouse.engine import parse
from warehouse.engine.render import Name, Sql, compose
from warehouse.engine.session import Session, translate_sql_errors
from warehouse.errors import DataError, OptionError, UsageError, WarehouseError
from warehouse.pipeline.functions import Functions
from warehouse.project.project import wide_view
from warehouse.project.star import Fact
from warehouse.star.wide import FACT, Computed, Wide, with_computed
from warehouse.state.records import Records


def check_computed(db: Session, functions: Functions, wide: Wide) -> None:
    earlier: dict[str, Computed] = {}
    for column, each in wide.computed.items():
        with _blaming("measures", each.measure, "sql"):
            _check_row_expression(db, functions, each.sql, with_computed(wide.joined(), wide.name, earlier), wide.name)
            _require_in_force(wide, each)
        earlier[column] = each


def check_weight(db: Session, functions: Functions, name: str, weight: str) -> None:
    with _blaming("bridge", "weight"):
        _check_row_expression(db, functions, weight, compose("from {}", wide_view(name)), name)
        least = db.value(compose("select min({} + 0) from {}", parse.expression(weight), wide_view(name)))
    if least is not None and not least >= 0:
        raise DataError(f"{wide_view(name)} has the weight {least}. A share cannot be negative, so correct it.")


def check_measures(db: Session, records: Records, facts: Mapping[str, Fact]) -> None:
    """Needs all the facts to be built, since a formula may reach across them."""
    from warehouse.serve.cube.catalog import stars_among
    from warehouse.serve.cube.measures import MeasureResolver

    stars = {star.name: star for star in stars_among(db, records)}
    for fact, star in ((fact, stars[name]) for name, fact in facts.items()):
        for name in (name for name, each in fact.measures.items() if each.formula or each.sql):
            with fact.origin.locate_errors(), _blaming("measures", name):
                measure = MeasureResolver([], [*stars.values()], "").declared(star, name)
                samples = (
                    compose(
                        "try_cast({} as {}) as {}", 1 if term.is_numeric else None, Sql(term.sql_type), Name(term.label)
                    )
                    for term in {*measure.terms}
                )
                with suppress(duckdb.OutOfRangeException, duckdb.InvalidInputException):  # for these values alone
                    db.rows(compose("select {} from (select {})", measure.value, samples))


def _check_row_expression(db: Session, functions: Functions, text: str, rows: Sql, fact: str) -> None:
    """An aggregate holds what it gave when that was refreshed, so it must depend on the row alone."""
    value, environment = parse.expression(text), functions.environment(text)
    sql = "\n".join([value.text, *environment.macros.values()])
    has_query = any(word in ("select", "columns") for word, _ in parse.calls(sql))
    if has_query or environment.today or environment.is_volatile or functions.is_random(sql):
        raise UsageError("it may read its own row alone: no table, clock or random number. Use a mart.")
    db.rows(compose("select 1 from (\n{}\n) as {} where {} is null limit 0", rows, Name(fact), value))


def _require_in_force(wide: Wide, computed: Computed) -> None:
    """A snowflake refers to current versions, so a new price there would restate all past sales."""
    joins = {join.alias: join for join in wide.joins}
    for column, attribute in wide.origins().items():
        join = joins[attribute.role]
        history = wide.project.dimensions[attribute.dimension].history if join.link.history else False
        is_tracked = history is True or (isinstance(history, list) and attribute.name in history)
        if column in computed.reads and is_tracked and join.parent != FACT:
            raise UsageError(
                f"{column} is today's value, since {attribute.dimension} is reached through another dimension. For "
                f"the one in force at each row, join its key in with a transform, and refer to it from {wide.name}."
            )


@contextmanager
def _blaming(*setting: str) -> Iterator[None]:
    try:
        with translate_sql_errors():
            yield
    except WarehouseError as error:
        problem = error.problem if isinstance(error, OptionError) else str(error).removeprefix("Binder Error: ")
        if "WHERE clause cannot contain" in problem:
            problem = "it is computed for each row. To combine sums, use `formula`."
        raise OptionError(setting, problem) from None
