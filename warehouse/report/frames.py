"""Rows on their way to the page: few enough, fit for JSON, and with a word on what was left out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.mining.method import NUMERIC

LONGEST_TEXT = 300
LONGEST_LIST = 40
MOST_COLUMNS = 100
LARGEST_EXACT = 2**53  # of the integers that JavaScript holds

# How the columns that Lodestar itself names are shown.
SHARES = {"support", "confidence", "antecedent_support", "consequent_support", "share", "coverage"}
SHARES |= {"recall", "precision", "prevalence", "balanced_accuracy", "importance"}
COUNTS = {"count", "size", "rows", "files", "periods", "read", "loaded", "collapsed", "rejected", "noise", "skipped"}
COUNTS |= {"true_positives", "false_positives", "true_negatives", "false_negatives"}


@dataclass(frozen=True)
class Frame:
    columns: dict[str, str]  # each with its kind: text, integer, count, decimal, number, share, boolean, list, steps
    rows: Sequence[Sequence[Any]]
    total: int
    note: str = ""

    @classmethod
    def of(cls, rows: Sequence[Sequence[Any]], /, **columns: str) -> "Frame":
        return cls(columns, [[_plain(value) for value in row] for row in rows], len(rows))

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def as_input(self) -> "Frame":
        """For rows of the user's, whose `support` need be no share."""
        kinds = {"share": "number", "count": "integer"}
        return replace(self, columns={name: kinds.get(kind, kind) for name, kind in self.columns.items()})


def whole(db: Session, query: Sql) -> Frame:
    """All the rows of a query that gives few."""
    return _read(db, query, db.columns(query))


def first(db: Session, table: Name, limit: int, noun: str = "rows") -> Frame:
    frame = whole(db, compose("select * from {} limit {}", table, limit))
    return out_of(frame, db.count(table), f"The first {{:,}} of {{:,}} {noun}.")


def sampled(db: Session, table: Name, limit: int, noun: str = "rows", best: Sequence[str] = ()) -> Frame:
    """An even sample, always the same. The rows that are highest in each of the `best` columns are sure of a place."""
    total, columns = db.count(table), db.columns(table)
    if total <= limit:
        return whole(db, compose("select * from {}", table))
    each, places = limit // (len(best) + 1), [list(columns).index(column) for column in best]
    query = render("report/sampled", table=table, width=len(columns), best=places, each=each)
    how = f"the {each:,} highest by each of {', '.join(best)}, and {each:,} at random" if best else "taken at random"
    return out_of(_read(db, query, columns), total, f"A sample of {{:,}} of {{:,}} {noun}: {how}.")


def is_numeric(sql_type: str) -> bool:
    return sql_type.removeprefix("U").startswith(NUMERIC) and not sql_type.endswith("]")


def out_of(frame: Frame, total: int, note: str = "The first {:,} of {:,} rows.") -> Frame:
    """Makes a frame say that it holds only some of the rows."""
    if total == len(frame.rows):
        return frame
    return replace(frame, total=total, note=f"{note.format(len(frame.rows), total)} {frame.note}".strip())


def _read(db: Session, query: Sql, types: Mapping[str, str]) -> Frame:
    names, note = list(types), ""
    places = list(range(len(names)))
    if len(names) > MOST_COLUMNS:  # methods add their columns at the end
        places = places[: MOST_COLUMNS // 2] + places[-MOST_COLUMNS // 2 :]
        note = f"The first and last {MOST_COLUMNS // 2} of {len(names):,} columns."
    kinds = {names[place]: _kind(names[place], types[names[place]]) for place in places}
    casts = {"text": "varchar", "decimal": "varchar", "list": "varchar[]", "steps": "varchar[][]"}
    cells = [
        compose("cast(#{} as {})", place + 1, Sql(casts[kind])) if kind in casts else compose("#{}", place + 1)
        for place, kind in zip(places, kinds.values(), strict=True)
    ]
    rows = db.rows(compose("select {} from (\n{}\n)", cells, query))
    return Frame(kinds, [[_plain(value) for value in row] for row in rows], len(rows), note)


def _kind(name: str, sql_type: str) -> str:
    if sql_type.endswith("[]"):
        return "steps" if sql_type.endswith("[][]") else "list"
    if not is_numeric(sql_type):
        return "boolean" if sql_type == "BOOLEAN" else "text"
    if sql_type.startswith("DECIMAL"):
        return "decimal"
    if sql_type in ("FLOAT", "DOUBLE"):
        return "share" if name in SHARES else "number"
    return "count" if name in COUNTS else "integer"


def _plain(value: object) -> object:
    """Numbers that JSON lacks become text, as JavaScript spells them."""
    match value:
        case float() if math.isfinite(value):
            return float(f"{value:.12g}")
        case float():
            return str(value).replace("inf", "Infinity").replace("nan", "NaN")
        case int() if abs(value) > LARGEST_EXACT:
            return str(value)
        case str() if len(value) > LONGEST_TEXT:
            return value[:LONGEST_TEXT] + "…"
        case list():
            return [_plain(each) for each in value[:LONGEST_LIST]] + (["…"] if value[LONGEST_LIST:] else [])
    return value
