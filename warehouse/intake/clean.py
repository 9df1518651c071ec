"""Fills missing values and computes derived columns, one column at a time."""

import duckdb

from warehouse.engine.render import Name, Sql, compose, names, render
from warehouse.errors import DataError, OptionError
from warehouse.intake.batch import error_summary
from warehouse.intake.exclusions import Exclusions
from warehouse.project.sources import FILE_DATE, Column, Constant, with_flags


def fill_and_derive(exclusions: Exclusions, columns: dict[str, Column], dated: bool) -> None:
    """A derived column sees every column that is read, filled, and the derived ones before it."""
    ready: dict[str, Column] = {}
    for name, column in sorted(columns.items(), key=lambda each: each[1].sql is not None):
        if column.sql is not None:
            _derive(exclusions, name, column, {*with_flags(ready), *([FILE_DATE] if dated else [])})
        if column.fill is not None:
            _fill(exclusions, name, column)
        ready[name] = column


def _derive(exclusions: Exclusions, name: str, column: Column, visible: set[str]) -> None:
    db, setting = exclusions.db, ("columns", name, "sql")
    try:
        duckdb.SQLExpression(column.sql or "")
        value = Sql(f"case when _flaw is null then (\n{column.sql}\n) end")
        probe = compose(
            "select {} as value from (select {}, _flaw from {})", value, names(sorted(visible)), exclusions.rows
        )
        result_type = db.columns(probe)["value"]
        if result_type != db.columns(exclusions.rows)[name] and column.type != "text":
            exclusions.exclude("invalid_derived", value=value, name=name, column=column)
        rewrite = "alter table {0} alter {1} type {2} using try_cast({3} as {2})"
        db.run(compose(rewrite, exclusions.rows, Name(name), column.sql_type, value))
    except (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException) as error:
        raise OptionError(
            setting,
            f"{error_summary(error)}\nWrite one expression over a row's own columns: {', '.join(sorted(visible))}.",
        ) from None
    except (duckdb.DataError, duckdb.InvalidInputException) as error:
        raise DataError(
            f"Column {name} cannot be derived: {error_summary(error)}\n"
            "Correct its sql, or wrap that in try(…) to get NULL for such rows."
        ) from None


def _fill(exclusions: Exclusions, name: str, column: Column) -> None:
    db = exclusions.db
    if column.statistic:
        fill_values = render(
            "intake/fill_statistic",
            rows=exclusions.rows,
            row_id=exclusions.row_id,
            excluded=exclusions.excluded,
            name=name,
            column=column,
        )
    else:
        constant = column.fill.value if isinstance(column.fill, Constant) else column.fill
        fill_value = compose("try_cast({} as {})", constant, column.sql_type)
        exact: object = True
        if column.is_number:
            exact = compose("{} = try_cast({} as double)", fill_value, constant)
        elif column.is_dated:  # DuckDB would read 03/04/24 as the year 3
            exact = compose("regexp_matches({}, '^[0-9]{{4}}-')", constant)
        if not db.value(compose("select {} is not null and {}", fill_value, exact)):
            raise OptionError(("columns", name, "fill"), f'"{constant}" does not fit the type {column.type}.')
        fill_values = compose("select distinct _file, {} from {}", fill_value, exclusions.rows)
    db.run(render("intake/fill", rows=exclusions.rows, name=name, fill_values=fill_values))
