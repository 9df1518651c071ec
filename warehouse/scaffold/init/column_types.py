"""Chooses types with the help of column names, where the values alone leave them open."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from warehouse.engine.names import free_name
from warehouse.engine.render import Name, compose
from warehouse.engine.session import Session
from warehouse.intake import formats, units
from warehouse.project.sources import Column
from warehouse.scaffold.init import words
from warehouse.scaffold.init.tables import Profile, Table

MAX_EXAMPLES = 200
SERIAL_DATES = 32874, 54789  # 1990 to 2049
MEASUREMENT = r"[-+(<>~]?\d[\d., ]*[^\d]{1,5}|[^\d]{1,5}\d[\d,]*[.,]\d+[^\d]{0,5}"  # 5 kg, 1.2M, ca. 3.50
DATE_LIKE = r".{0,12}?\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}(?!\d).*"


class Guess(NamedTuple):
    """Another way to read a column. It is drafted only if all rows can be read so."""

    columns: dict[str, dict[str, Any]]  # settings for the column, and for any that it adds
    doubt: str = ""


def widened_type(name: str, column: Column, sample: Sequence[str]) -> str:
    """A type that will hold later values too: decimals for whole prices, text for numeric postcodes."""
    is_whole = column.type == "integer"
    if (is_whole and words.is_code(name)) or (column.is_number and not is_whole and words.is_identifier(name)):
        return "text"
    if column.scale is None:
        return column.type
    is_label = (
        words.is_identifier(name)
        or words.names_a_thing(name)
        or name in words.NOT_A_MEASURE
        or name in words.LINE_NUMBER
    )
    shows_decimals = not is_label and any(re.search("[.,]0$", value) for value in sample)  # 58.0 is whole by chance
    scale = 4 if column.scale or shows_decimals else 0
    if _is_money(name):
        is_fine = column.scale > 2 or (name in words.PRICE and name not in words.AMOUNT) or name in words.DISCOUNT
        scale = 4 if is_fine else 2
    digits = (
        38 if column.type.startswith("decimal(38") or any(re.search("[0-9]{13}", value) for value in sample) else 18
    )
    return f"decimal({digits},{scale})" if column.scale < scale else column.type


def guesses(db: Session, table: Table, name: str) -> Iterator[Guess]:
    """Better types for a column than the one inferred, the likeliest first."""
    column = table.profiles[name]
    if not column.non_null or column.is_identifier or words.is_code(name):
        return
    if column.column.is_number and name in words.DATE:
        yield from _numeric_dates(column)
    elif column.column.type == "text":
        values = _examples(db, table, name)
        if all(map(formats.is_number, values)):
            yield from _numbers(table, name, values)
        elif all(formats.has_format(value, "%b-%y") for value in values):
            yield Guess({name: {"type": "date", "date_format": "%b-%y"}}, f'it takes "{values[0]}" for month and year.')
        elif formats.place_of_year(values) == "in doubt" and (short := formats.short_date(values[0])):
            doubt = f'it takes "{values[0]}" to have the year first, since the dates then lie closer together.'
            for kind in ("date", "timestamp"):
                yield Guess({name: {"type": kind, "date_format": short.year_first}}, doubt)


def doubt_about(db: Session, table: Table, name: str) -> str | None:
    """Why a column's type or role may surprise the user, if it may."""
    column = table.profiles[name]
    if name in words.DATE and _has_compact_dates(column):
        query = "select min({0}) from {1} where try_strptime({0}::varchar, '%Y%m%d') is null"
        if invalid := db.value(compose(query, Name(name), table.rows)):
            return f"it stays a number, since {invalid} is not a date. Correct it, or list it under nulls."
    if column.looks_like_code:
        return (
            "it is taken for a code, as its values are serial, of one length, or few and far apart. "
            "If it is an amount, add a measure."
        )
    if column.column.type != "text" or column.is_identifier or words.is_code(name) or name in words.LABEL:
        return None
    is_named = name in words.DATE or name in words.QUANTITY or _is_money(name)
    if not column.non_null:
        return "it has no values so far, so it is text. Give it the type that they will have." if is_named else None
    values = _examples(db, table, name)
    pattern = r".*\d.*" if is_named else f"{MEASUREMENT}|{DATE_LIKE}"
    lookalikes = [value for value in values if formats.is_number_or_date(value) or re.fullmatch(pattern, value)]
    if len(lookalikes) < 0.8 * len(values):
        return None
    may_be_years = re.fullmatch(r"\d{4}[-/]\d\d", lookalikes[0])
    reason = "may be a fiscal year" if may_be_years else "is a code or in a form that is not known"
    return (
        f'it stays text, since "{lookalikes[0]}" {reason}. '
        "To use it as a number or a date, set its type and date_format, or derive a column with `sql`."
    )


def assumption(table: Table, name: str, header: str, sample: Mapping[str, Sequence[str]]) -> str | None:
    """What a column's values are read by, if that is only the usual way and nothing in the source confirms it."""
    column, values, settings = table.profiles[name], sample.get(header, []), table.entry.settings
    if column.column.is_dated and "date_format" not in settings and not formats.place_of_year(values):
        for short in filter(None, map(formats.short_date, values[:1])):
            if formats.has_format(short.text, short.year_first):
                advice = f"If the year is first, set date_format to {short.year_first}."
                return f'it takes "{values[0]}" to have the day first. {advice}'
    if column.is_number and "decimal" not in settings and -1000 < column.minimum <= column.maximum < 1000:
        ambiguous = [value for value in values if re.fullmatch(formats.AMBIGUOUS_NUMBER["."], value)]
        if ambiguous and not formats.detect_decimal_mark(chain.from_iterable(sample.values())):
            return (
                f'it takes "{ambiguous[0]}" to have three decimals. If the point groups thousands, set decimal to ",".'
            )
    return None


def _is_money(name: str) -> bool:
    is_count = words.is_identifier(name) or name in words.QUANTITY or name in words.NOT_A_MEASURE
    return not is_count and name in words.MONEY


def _examples(db: Session, table: Table, name: str) -> list[str]:
    """Some of a column's values, spread over all its rows."""
    query = "select min_by(value, hash(value), {}) from (select distinct {} as value from {}) where value is not null"
    return sorted(db.value(compose(query, MAX_EXAMPLES, Name(name), table.rows)))


def _has_compact_dates(column: Profile) -> bool:
    return column.column.type == "integer" and bool(column.non_null) and column.minimum >= 19000101


def _numeric_dates(column: Profile) -> Iterator[Guess]:
    if _has_compact_dates(column):
        yield Guess({column.name: {"type": "date"}})
    elif SERIAL_DATES[0] <= column.minimum <= column.maximum < SERIAL_DATES[1]:
        doubt = f"it takes numbers such as {int(column.minimum)} for a spreadsheet's serial dates."
        yield Guess({column.name: {"type": "date" if column.column.type == "integer" else "timestamp"}}, doubt)


def _numbers(table: Table, name: str, values: Sequence[str]) -> Iterator[Guess]:
    """For amounts that stayed text: zero-padded, or in several currencies, or with a mark that may group thousands."""
    has_currency = any(units.currencies(units.units_in(value)) for value in values)
    if name in words.QUANTITY:
        yield Guess({name: {"type": "integer"}}, f'it takes "{values[0]}" for a whole number.')
    if has_currency or (_is_money(name) and any(re.search("[.,]", value) for value in values)):
        example = next((value for value in values if "," in value), values[0])
        doubt = f'it takes "{example}" for an amount with two decimals at most. If a comma marks them, set decimal.'
        yield Guess({name: {"type": "decimal(18,2)"}}, doubt)
    if has_currency:
        header = table.profiles[name].column.headers(name)[0]
        currency = {
            free_name(f"{name}_currency", table.profiles): {"type": "text", "from": header, "extract": "currency"}
        }
        for kind in ("decimal(18,2)", "decimal(18,4)"):
            yield Guess({name: {"type": kind}, **currency})
