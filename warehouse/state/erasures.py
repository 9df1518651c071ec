"""The tombstones of erased members. They hold a salted hash of each key, and the columns in which to look for it.

They are kept in meta.erasures, and in a file beside the warehouse that outlives a rebuild or a restored backup.
"""

import datetime as dt
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from warehouse.engine.locking import beside
from warehouse.engine.permissions import restrict_like
from warehouse.engine.render import Name, Sql, compose, names, render
from warehouse.engine.session import Session
from warehouse.errors import DataError

ERASURES = Name("meta", "erasures")


@dataclass(frozen=True)
class Place:
    """Where one source holds a dimension's key."""

    source: str
    key: list[str]  # SQL for each part of the key
    columns: list[str]  # that the key is made of
    repeats: list[str]  # other columns that tell of the member
    describes: bool = False  # whether a row is about the member alone, and so goes whole


@dataclass(frozen=True)
class Erasure:
    dimension: str
    key: list[str]
    salt: str
    digests: list[str]
    places: list[Place]
    key_names: list[list[str]]  # columns that hold the key in whichever source has them
    erased_at: dt.datetime  # in UTC

    def matches(self, columns: Iterable[str]) -> Sql:
        """Whether some columns hold one of its keys."""
        return is_erased(self.salt, names(columns), self.digests)


def digest_of(salt: str, parts: Sequence[Name | Sql]) -> Sql:
    """NULL where the key is."""
    texts = [compose("cast({} as varchar)", part) for part in parts]
    return compose("sha256({} || nullif(concat_ws(chr(31), {}), ''))", salt, texts)


def is_erased(salt: str, parts: Sequence[Name | Sql], digests: Iterable[str]) -> Sql:
    """Whether a key is one of some erased ones."""
    return compose("{} in (select unnest([{}]))", digest_of(salt, parts), list(digests))


def read_erasures(db: Session) -> tuple[Erasure, ...]:
    rows = db.rows(compose("select tombstone from {} order by erased_at", ERASURES)) if db.exists(ERASURES) else []
    return tuple(_parser().validate_json(f"[{','.join(text for (text,) in rows)}]"))


def save_erasures(db: Session, erasures: Sequence[Erasure]) -> None:
    db.run(render("state/tables/erasures"))
    documents = (_parser().dump_json([each]).decode()[1:-1] for each in erasures)
    rows = zip(erasures, documents, strict=True)
    db.insert(ERASURES, ((each.erased_at, each.dimension, len(each.digests), text) for each, text in rows))


def read_beside(database: Path) -> list[Erasure]:
    path = beside(database, "erased")
    try:
        return _parser().validate_json(path.read_bytes())
    except FileNotFoundError:
        return []
    except ValueError:
        raise DataError(f"{path} is damaged. Restore it, or delete it if {database.name} is the latest.") from None


def write_beside(database: Path, erasures: Sequence[Erasure]) -> None:
    draft = beside(database, "erased.new")
    with draft.open("wb") as file:
        restrict_like(database, draft, is_writable=True)
        file.write(_parser().dump_json(list(erasures), indent=1))
        file.flush()
        os.fsync(file.fileno())
    draft.replace(beside(database, "erased"))


@cache
def _parser() -> TypeAdapter[list[Erasure]]:
    return TypeAdapter(list[Erasure])
