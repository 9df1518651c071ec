"""Reads the facts and their aggregates from the `meta` schema, so that a cube needs nothing but the file."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from warehouse.engine.session import Session
from warehouse.errors import UsageError, suggest
from warehouse.project.project import wide_view
from warehouse.serve.cube.navigation import StoredAggregate
from warehouse.serve.cube.star import Star
from warehouse.state import store
from warehouse.state.records import AGGREGATE, FACT, FactDefinition, FactState, Record

Stars = dict[Star, list[StoredAggregate]]  # each with its up-to-date aggregates, smallest first

_cache: WeakKeyDictionary[Session, Stars] = WeakKeyDictionary()  # a read session sees one version of the file


def published_stars(db: Session, facts: Sequence[str]) -> Stars:
    if db not in _cache:
        _cache[db] = _read(db)
    by_name = {star.name.lower(): star for star in _cache[db]}
    chosen = []
    for fact in facts or [""]:
        name = str(fact).lower().removeprefix("core.")
        if not (star := by_name.get(name) or by_name.get(name.removeprefix("fact_"))):
            raise UsageError(f'There is no fact "{fact}". {suggest(name, by_name)}')
        chosen.append(star)
    return {star: _cache[db][star] for star in chosen}


def star_of(db: Session, fact: Record[FactDefinition, FactState]) -> Star:
    name = fact.name.last.removeprefix("fact_")
    return Star(
        name,
        types=db.columns(wide_view(name)),
        attributes=fact.state.attributes,
        joins={join.alias: join for join in fact.state.joins},
        declared_hierarchies=fact.state.hierarchies,
        measures=fact.definition.measures,
        grain=fact.state.grain,
        time=fact.state.time,
    )


def _read(db: Session) -> Stars:
    records = store.read_records(db, FACT, AGGREGATE)
    if not records and store.format_of(db) is None:
        raise UsageError("Nothing is published here yet. Use `warehouse run` first, or name a project with --project.")
    aggregates = sorted(AGGREGATE.among(records), key=lambda aggregate: aggregate.state.rows)
    return {
        star_of(db, fact): [
            StoredAggregate(aggregate.name, aggregate.state.columns, aggregate.state.terms)
            for aggregate in aggregates
            if aggregate.inputs.get(fact.key) == fact.changed_in_run
        ]
        for fact in FACT.among(records)
    }
