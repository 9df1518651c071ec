"""Finds the keys that may occur more than once, in a fraction of the time and memory that grouping by them takes."""

from collections.abc import Sequence

from warehouse.engine.render import Name, compose, names
from warehouse.engine.session import Session

MAX_HASHES = 5_000_000  # to sort at a time, since DuckDB's memory limit does not cover them
MAX_PARTS = 8  # each reads all the rows, so without a bound the time would grow as their square


def repeated_hashes(db: Session, rows: Name, key: Sequence[str]) -> Name:
    """A scratch table of each `hash(key)` that several rows have, as `hash`."""
    import numpy as np

    parts, found = min(1 + db.count(rows) // MAX_HASHES, MAX_PARTS), []
    for part in range(parts):
        query = compose("from (select hash({}) as hash from {}) where hash % {} = {}", names(key), rows, parts, part)
        hashes = np.asarray(db.relation(query).fetchnumpy()["hash"])
        hashes.sort()
        is_repeat = hashes[1:] == hashes[:-1]
        is_repeat[1:] &= ~is_repeat[:-1]  # each hash once
        found.append(hashes[1:][is_repeat])
    return db.share("repeated_hashes", {"hash": np.concatenate(found)})
