"""Turns `warehouse erase` into a tombstone, and says what it reaches and what it cannot."""

import csv
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from warehouse.engine.names import match_name
from warehouse.engine.render import Name, Sql, compose, names
from warehouse.engine.session import Session
from warehouse.errors import counted, suggest
from warehouse.pipeline.erasure.places import discover, key_names_of
from warehouse.pipeline.erasure.scrub import Erasing, Subject
from warehouse.pipeline.request import Erase, MistakenRequest
from warehouse.pipeline.steps.base import AnyStep, PlanContext
from warehouse.pipeline.steps.source import SourceStep
from warehouse.pipeline.summary import Erased
from warehouse.project.project import dimension_table
from warehouse.state import erasures
from warehouse.state.erasures import Erasure, digest_of
from warehouse.state.loads import SourceTables
from warehouse.state.records import AGGREGATE, DIMENSION, HISTORY, SOURCE


def erasing_for(context: PlanContext, database: Path) -> Erasing:
    """The file beside the warehouse may know of erasures that a restored or rebuilt one does not."""
    db, applied = context.db, context.state.erasures
    pending = [each for each in erasures.read_beside(database) if each not in applied]
    if asked := context.request.erase:
        pending.append(_tombstone(context, asked, [*applied, *pending]))
    subjects = filter(None, (Subject.of(db, context.project, context.state.records, each) for each in pending))
    return Erasing([*applied, *pending], pending, list(subjects))


def what_goes(context: PlanContext, declared: Sequence[AnyStep]) -> Iterator[Erased]:
    """Counted in the published file."""
    db, records = context.db, context.state.records
    erasing = replace(context.erasing, erasures=context.erasing.pending)
    for step in (step for step in declared if isinstance(step, SourceStep)):
        if record := SOURCE.find(records, step.name):
            scrubber = erasing.of_source(context.project, step.label, step.source, step.row_key)
            rows, tables = db.view("rows", SourceTables.of(record).all_rows), SourceTables.of(record)
            for place, condition in scrubber.found_in(db, rows):
                what = "deleted" if place.describes else f"emptied: {', '.join([*place.columns, *place.repeats])}"
                yield Erased(str(tables.table), _count(db, rows, condition), what)
    for subject in erasing.subjects:
        table = dimension_table(subject.dimension)
        yield from (
            Erased(str(table), _count(db, table, each), "deleted")
            for each in [subject.rows_in(db, table, table)]
            if each
        )
    for history in HISTORY.among(records):
        for condition in erasing.conditions(db, history.name, history.name):
            yield Erased(str(history.name), _count(db, history.name, condition), "deleted")


def _tombstone(context: PlanContext, asked: Erase, earlier: Sequence[Erasure]) -> Erasure:
    db, project = context.db, context.project
    name = match_name(asked.dimension.removeprefix("core.").removeprefix("dim_"), project.dimensions)
    if not name:
        raise MistakenRequest(
            f'There is no dimension "{asked.dimension}". {suggest(asked.dimension, project.dimensions)}'
        )
    key, record = project.dimensions[name].key, DIMENSION.find(context.state.records, dimension_table(name))
    if not record or record.definition.key != key:
        raise MistakenRequest(f"{dimension_table(name)} is not built as it is declared. Use `warehouse run` first.")
    salt, types = earlier[0].salt if earlier else secrets.token_hex(16), db.columns(record.name)
    digests = {}
    for given in asked.keys:
        parts = given if isinstance(given, tuple) else next(csv.reader([given])) if key[1:] else [given]
        if len(parts) != len(key):
            raise MistakenRequest(f"A key of {name} has {counted(len(key), 'part')}: {','.join(key)}.")
        typed = [_typed(part, types[column]) for column, part in zip(key, parts, strict=True)]
        digests[",".join(parts)] = db.value(compose("select {}", digest_of(salt, typed)))
    erasure = Erasure(
        name,
        key,
        salt,
        sorted({each or "" for each in digests.values()}),
        [],
        key_names_of(project, name),
        context.arrival.at,
    )
    known = _held(context, erasure)
    for text, digest in digests.items():
        if digest not in known:
            was_erased = any(digest in each.digests and each.dimension == name for each in earlier)
            why = "is erased already" if was_erased else "is not in the warehouse"
            raise MistakenRequest(f'{name} "{text}" {why}. Nothing was changed.')
    return replace(erasure, places=discover(db, project, context.state.records, erasure))


def _typed(text: str, kind: str) -> Sql:
    """As the dimension holds it. A cast would round 1.5 to another member's number."""
    if kind.endswith(("INT", "INTEGER")) and not text.strip().lstrip("+-").isdigit():
        return Sql("null")
    return compose("try_cast({} as {})", text, Sql(kind))


def _held(context: PlanContext, erasure: Erasure) -> set[str]:
    """The digests of the keys that the dimension has, or that only an aggregate's old periods still do."""
    tables = [(dimension_table(erasure.dimension), erasure.key)]
    aggregates = AGGREGATE.among(context.state.records)
    tables += [(each.name, key) for each in aggregates for key in erasure.key_names if {*key} <= {*each.state.columns}]
    query = "select distinct {} from {} where {}"
    found = (compose(query, digest_of(erasure.salt, names(key)), table, erasure.matches(key)) for table, key in tables)
    return {digest for each in found for (digest,) in context.db.rows(each)}


def _count(db: Session, table: Name, condition: Sql) -> int:
    return int(db.value(compose("select count(*) from {} where {}", table, condition)))
