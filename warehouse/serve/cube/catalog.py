"""Reads the facts and their aggregates from the `meta` schema, so that a cube needs nothing but the file."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from warehouse.engine.session import Session
from warehouse.errors import UsageError, suggest
from warehouse.project.project import wide_view
from warehouse.serve.cube.bridges import across_bridge, up_to_ancestors
from warehouse.serve.cube.navigation import StoredAggregate
from warehouse.serve.cube.star import Star
from warehouse.state import store
from warehouse.state.aged import aged_of
from warehouse.state.records import AGGREGATE, ANCESTORS, FACT, FactDefinition, FactState, Record, Records

Stars = dict[Star, list[StoredAggregate]]  # each with its up-to-date aggregates, smallest first

_cache: WeakKeyDictionary[Session, Stars] = WeakKeyDictionary()  # a read session sees one version of the file


def published_stars(db: Session) -> Stars:
    if db not in _cache:
        _cache[db] = _read(db)
    return _cache[db]


def stars_named(stars: Iterable[Star], facts: Sequence[str]) -> list[Star]:
    by_name, chosen = {star.name.lower(): star for star in stars}, []
    for fact in facts or [""]:
        name = str(fact).lower().removeprefix("core.")
        if not (star := by_name.get(name) or by_name.get(name.removeprefix("fact_"))):
            raise UsageError(f'There is no fact "{fact}". {suggest(name, by_name)}')
        chosen.append(star)
    return list(dict.fromkeys(chosen))


def star_of(db: Session, fact: Record[FactDefinition, FactState]) -> Star:
    """A fact with the columns of its wide view alone."""
    name, measures = fact.name.last.removeprefix("fact_"), dict(fact.definition.measures)
    for column, each in fact.state.computed.items():
        measures[each.measure] = replace(measures[each.measure], column=column)
    return Star(
        name,
        types=db.columns(wide_view(name)),
        attributes=fact.state.attributes,
        joins={join.alias: join for join in fact.state.joins},
        declared_hierarchies=fact.state.hierarchies,
        measures=measures,
        grain=fact.state.grain,
        time=fact.state.time,
        computed=fact.state.computed,
        has_fiscal_weeks=fact.definition.calendar.settings.get("pattern", "months") != "months",
        aged=aged_of(db, fact.definition.layout["from_"]),
    )


def stars_among(db: Session, records: Records) -> list[Star]:
    """Every fact, with what it reaches through bridges."""
    plain = [(star_of(db, fact), fact.definition.bridge) for fact in FACT.among(records)]
    stars = []
    for star, _ in plain:
        for other, bridge in plain:
            if bridge is not None and other.name != star.name:
                star = across_bridge(star, other, bridge["weight"])
        for tree in ANCESTORS.among(records):
            star = up_to_ancestors(star, tree, db.columns(tree.name))
        stars.append(star)
    return stars


def _read(db: Session) -> Stars:
    records = store.read_records(db, FACT, AGGREGATE, ANCESTORS)
    if not records and store.format_of(db) is None:
        raise UsageError("Nothing is published here yet. Use `warehouse run` first, or name a project with --project.")
    aggregates = sorted(AGGREGATE.among(records), key=lambda aggregate: aggregate.state.rows)
    return {
        star: [
            StoredAggregate(
                aggregate.name, aggregate.state.columns, aggregate.state.terms, aggregate.state.complete_from
            )
            for aggregate in aggregates
            if aggregate.inputs.get(fact.key) == fact.changed_in_run
        ]
        for star, fact in zip(stars_among(db, records), FACT.among(records), strict=True)
    }
