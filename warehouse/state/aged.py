"""What is remembered of detail that `retain` has deleted: enough to tell a repeated row from a late one."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass

from warehouse.engine.render import Name, Sql, compose, names
from warehouse.engine.session import Session

AGED_DAYS, AGED_KEYS = Name("meta", "aged_days"), Name("meta", "aged_keys")


@dataclass(frozen=True)
class Aged:
    """The span of time whose detail is gone."""

    first: dt.date
    horizon: dt.date  # the first day that still has its detail


def aged_of(db: Session, sources: Iterable[str]) -> Aged | None:
    if not db.exists(AGED_DAYS):
        return None
    query = "select min(day), max(horizon) from {} where source in ({})"
    [(first, horizon)] = db.rows(compose(query, AGED_DAYS, [name.lower() for name in sources]))
    return Aged(first, horizon) if first else None


def aged_dates(db: Session, sources: Iterable[str]) -> list[dt.date]:
    """The dates that had rows, and whose detail is gone."""
    query = compose("select distinct day from {} where source in ({})", AGED_DAYS, [name.lower() for name in sources])
    return [day for (day,) in db.rows(query) if day] if db.exists(AGED_DAYS) else []


def key_hash(key: Iterable[str]) -> Sql:
    """DuckDB's own `hash` may change between its releases."""
    return compose("md5_number_lower({})", key_text(key))


def key_text(key: Iterable[str]) -> Sql:
    return compose("concat_ws(chr(31), {})", names(sorted(key)))
