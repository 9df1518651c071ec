"""Finds what one version of the warehouse alone holds. Such a version is pinned, so that no run removes it."""

from contextlib import closing, suppress
from pathlib import Path

import duckdb

from warehouse.engine.render import Name, compose, render
from warehouse.engine.session import Session
from warehouse.errors import counted, listed
from warehouse.pipeline.cache import Cache
from warehouse.pipeline.loads.plan import whence
from warehouse.project.project import folded
from warehouse.state import store


def only_in(db: Session, other: Session, cache: Cache) -> list[str]:
    """What one attached version holds that neither another nor the files do."""
    elsewhere = {load.sha256 for load in store.read_loads(other)}
    loads = [load for load in store.read_loads(db) if load.is_observed and load.sha256 not in elsewhere]
    loads = [load for load in loads if not cache.is_on_disk(load.path, load.sha256)]
    found = [f"{counted(sum(load.rows_loaded for load in loads), 'row')} {whence(loads)}"] if loads else []
    if objects := users_objects(db) - users_objects(other):
        found.append(f"your own objects as they are there: {listed(sorted(name for name, _ in objects))}")
    return found


def holds_more(version: Path, database: Path, cache: Cache) -> bool:
    """One that cannot be read is taken to, since nothing shows that it may go."""
    with suppress(duckdb.Error), closing(Session()) as kept, closing(Session()) as published:
        kept.attach(version)
        published.attach(database)
        return bool(only_in(kept, published, cache))
    return True


def users_objects(db: Session) -> set[tuple[str, object]]:
    """Each table, view and macro that no run made, with a checksum of its rows or else its definition."""
    ours = {folded(output.name) for record in store.read_records(db).values() for output in record.outputs}
    found = {(Name(schema, name), definition) for schema, name, definition in db.rows(render("pipeline/objects"))}
    return {
        (str(name), definition or db.checksum(compose("from {}", name)))
        for name, definition in found
        if folded(name) not in ours and name.parts[0] != "meta"
    }
