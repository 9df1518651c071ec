"""Fills missing values and computes derived columns, by rewriting one column at a time."""

import re

import duckdb

from warehouse.engine.render import Name, Sql, compose, names, render
from warehouse.errors import DataError, OptionError
from warehouse.intake.sieve import Sieve
from warehouse.project.sources import FILE_DATE, Column, Constant, with_flags


def fill_and_derive(sieve: Sieve, columns: dict[str, Column], dated: bool) -> None:
    """A derived column sees every column that is read, filled, and the derived ones before it."""
    ready: dict[str, Column] = {}
    for name, column in sorted(columns.items(), key=lambda each: each[1].sql is not None):
        if column.sql is not None:
            _derive(sieve, name, column, {*with_flags(ready), *([FILE_DATE] if dated else [])})
        if column.fill is not None:
            _fill(sieve, name, column)
        ready[name] = column


def _rewrite(sieve: Sieve, name: str, sql_type: Sql, value: Sql) -> None:
    sieve.db.run(compose("alter table {} alter {} type {} using {}", sieve.rows, Name(name), sql_type, value))


def _derive(sieve: Sieve, name: str, column: Column, visible: set[str]) -> None:
    db, setting = sieve.db, ("columns", name, "sql")
    try:
        duckdb.SQLExpression(column.sql or "")
        value = Sql(f"case when _flaw is null and _total is null then (\n{column.sql}\n) end")
        trial = compose(
            "select {} as value from (select {}, _flaw, _total from {})", value, names(sorted(visible)), sieve.rows
        )
        result_type = db.columns(trial)["value"]
        if result_type != db.columns(sieve.rows)[name] and column.type != "text":
            sieve.set_aside("underived", value=value, name=name, column=column)
        _rewrite(sieve, name, column.sql_type, compose("try_cast({} as {})", value, column.sql_type))
    except (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException) as error:
        raise OptionError(
            setting,
            f"{_first_line(error)}\nWrite one expression over a row's own columns: {', '.join(sorted(visible))}.",
        ) from None
    except (duckdb.DataError, duckdb.InvalidInputException) as error:
        raise DataError(
            f"Column {name} cannot be derived: {_first_line(error)}\n"
            "Correct its sql, or wrap that in try(…) to get NULL for such rows."
        ) from None


def _first_line(error: duckdb.Error) -> str:
    return re.sub(r"^[\w ]+ Error: ", "", str(error).split("\n")[0])


def _fill(sieve: Sieve, name: str, column: Column) -> None:
    db = sieve.db
    if column.statistic:
        query = render("intake/statistic", rows=sieve.rows, row=sieve.row, aside=sieve.aside, name=name, column=column)
        found = db.rows(query) or [(None, None)]
        files, values = zip(*found, strict=True)
        filler = compose("cast([{}][list_position([{}], _file)] as {})", values, files, column.sql_type)
    else:
        constant = column.fill.value if isinstance(column.fill, Constant) else column.fill
        filler = compose("try_cast({} as {})", constant, column.sql_type)
        exact = compose("{} = try_cast({} as double)", filler, constant) if column.is_number else True
        if not db.value(compose("select {} is not null and {}", filler, exact)):
            raise OptionError(("columns", name, "fill"), f'"{constant}" does not fit the type {column.type}.')
    _rewrite(sieve, f"{name}_filled", Sql("boolean"), compose("{} is null and {} is not null", Name(name), filler))
    _rewrite(sieve, name, column.sql_type, compose("coalesce({}, {})", Name(name), filler))
