"""Runs declared checks. Each assertion is a query that selects the offending rows."""

from collections.abc import Iterator
from typing import NamedTuple

from warehouse.engine import parse
from warehouse.engine.render import Name, Sql, compose, names, render
from warehouse.engine.session import Session
from warehouse.errors import OptionError, counted
from warehouse.project.checks import Check, Reconciliation
from warehouse.project.validate import require_columns

SHOWN_ROWS, SHOWN_COLUMNS = 3, 6


class Failure(NamedTuple):
    message: str  # what is wrong, with examples
    rows: Name  # all that offend


def failures(db: Session, check: Check, query: Sql) -> list[Failure]:
    """The assertions that are not met. `query` is the check's SQL, or all rows of its table."""
    rows = db.view("checked", query)
    assertions = [("its query should find nothing", query)] if check.sql else _assertions(db, check, rows)
    return [failure for assertion, offending in assertions for failure in offenders(db, assertion, offending)]


def offenders(db: Session, assertion: str, query: Sql) -> list[Failure]:
    """A failure with examples if the query finds rows, or else none."""
    table = db.step("offenders", query)
    if not (count := db.count(table)):
        return []
    columns = names(list(db.columns(table))[:SHOWN_COLUMNS])
    pairs = [compose("concat({}, ' ', coalesce(cast({} as varchar), 'NULL'))", each.last, each) for each in columns]
    examples = db.rows(compose("select concat_ws(', ', {}) from {} limit {}", pairs, table, SHOWN_ROWS))
    lines = [f"{assertion}, but found {counted(count, 'row')}:", *(line for (line,) in examples)]
    return [Failure("\n  ".join(lines), table)]


def reconciled(db: Session, declared: Reconciliation, in_mart: Name, in_core: Name) -> Sql:
    by = declared.by if isinstance(declared.by, dict) else {column: column for column in declared.by}
    require_columns("by", by.keys(), db.columns(in_mart), declared.from_)
    require_columns("by", by.values(), db.columns(in_core), declared.core)
    return render(
        "star/reconcile",
        mart_rows=in_mart,
        core_rows=in_core,
        mart_measure=parse.option("measure", declared.measure),
        core_measure=parse.option("core_measure", declared.core_measure or declared.measure),
        by=list(by),
        core_by=list(by.values()),
        tolerance=declared.tolerance,
    )


def _assertions(db: Session, check: Check, rows: Name) -> Iterator[tuple[str, Sql]]:
    columns = db.columns(rows)
    for setting in ("not_null", "unique", "accepted_values", "range", "freshness"):
        require_columns(setting, getattr(check, setting), columns, str(check.from_))
    if "is_inferred" in columns and (surrogate := next(iter(columns))).endswith("_key"):
        # The unknown and inferred members of a dimension have no attributes to check.
        rows = db.view("known", compose("from {} where not is_inferred and {} <> 0", rows, Name(surrogate)))
    if check.where:
        rows = db.view("chosen", compose("from {} where {}", rows, parse.option("where", check.where)))

    def where(column: str, condition: str, *values: object) -> Sql:
        test = compose(condition, Name(column), *values)
        return compose("select {0}, * exclude ({0}) from {1} where {2}", Name(column), rows, test)

    for column in check.not_null:
        yield f"{column} should never be NULL", where(column, "{} is null")
    if check.unique:
        repeats = render("star/repeated_keys", rows=rows, key=check.unique, not_null=[])
        yield (
            f"{', '.join(check.unique)} should be unique",
            compose("select * rename (_row as times) from (\n{}\n)", repeats),
        )
    for column, accepted in check.accepted_values.items():
        values = [str(value) for value in accepted] if columns[column] == "VARCHAR" else accepted
        yield (
            f"{column} should be one of {', '.join(map(str, values))}",
            where(column, "{} not in ({})", values or None),
        )
    for column, bounds in check.range.items():
        if bounds.min is not None:
            yield f"{column} should be at least {bounds.min}", where(column, "{} < {}", bounds.min)
        if bounds.max is not None:
            yield f"{column} should be at most {bounds.max}", where(column, "{} > {}", bounds.max)
    for column, age in check.freshness.items():
        if not db.value(compose("select try_cast({} as interval) > interval 0 second", age)) or age.isdigit():
            raise OptionError(("freshness", column), f'"{age}" is not a span of time, such as `36 hours`.')
        query = render("star/stale", rows=rows, column=Name(column), age=age, whole_days=columns[column] == "DATE")
        yield f"the latest {column} should be no more than {age} old", query
