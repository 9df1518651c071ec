"""Runs declared checks. Each demand is a query that selects the offending rows."""

from collections.abc import Iterator

from warehouse.engine import parse
from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import OptionError, counted, suggest
from warehouse.project.checks import Check

SHOWN_ROWS, SHOWN_COLUMNS = 3, 6


def failures(db: Session, check: Check, query: Sql) -> list[str]:
    """What is wrong, with examples. `query` is the check's SQL, or all rows of its table."""
    rows = db.view("checked", query)
    found = []
    for demand, offenders in [("its query should find nothing", query)] if check.sql else _demands(db, check, rows):
        table = db.step("offenders", offenders)
        if count := db.count(table):
            columns = list(db.columns(table))[:SHOWN_COLUMNS]
            examples = db.rows(compose("select cast(columns(*) as varchar) from {} limit {}", table, SHOWN_ROWS))
            lines = [
                ", ".join(
                    f"{name} {'NULL' if value is None else value}" for name, value in zip(columns, row, strict=False)
                )
                for row in examples
            ]
            found.append("\n  ".join([f"{demand}, but found {counted(count, 'row')}:", *lines]))
    return found


def _demands(db: Session, check: Check, rows: Name) -> Iterator[tuple[str, Sql]]:
    columns = db.columns(rows)
    for setting in ("not_null", "unique", "accepted_values", "range", "freshness"):
        for column in getattr(check, setting):
            if column not in columns:
                raise OptionError(setting, f'{check.from_} has no column "{column}". {suggest(column, columns)}')
    if "is_inferred" in columns and (surrogate := next(iter(columns))).endswith("_key"):
        # The unknown and inferred members of a dimension have no attributes to check.
        rows = db.view("known", compose("from {} where not is_inferred and {} <> 0", rows, Name(surrogate)))
    if check.where:
        try:
            rows = db.view("chosen", compose("from {} where {}", rows, parse.expression(check.where)))
        except parse.SqlError as error:
            raise OptionError("where", str(error)) from None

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
