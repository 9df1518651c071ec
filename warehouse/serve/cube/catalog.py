"""Learns the facts and their aggregates from meta.steps, so that a cube needs nothing but the file."""

import json
from collections.abc import Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from warehouse.engine.render import Name, Sql
from warehouse.engine.session import Session
from warehouse.errors import UsageError, suggest
from warehouse.project.project import wide_view
from warehouse.serve.cube.star import Attribute, Star
from warehouse.serve.cube.stored import Stored
from warehouse.star.links import Link
from warehouse.star.wide import Join

Stars = dict[Star, list[Stored]]  # each with its fresh aggregates, the smallest first

_known: WeakKeyDictionary[Session, Stars] = WeakKeyDictionary()  # a reading session stays on one version of the file


def published_stars(db: Session, facts: Sequence[str]) -> Stars:
    if db not in _known:
        _known[db] = _read(db)
    by_name = {star.name.lower(): star for star in _known[db]}
    chosen = []
    for fact in facts or [""]:
        name = str(fact).lower().removeprefix("core.")
        if not (star := by_name.get(name) or by_name.get(name.removeprefix("fact_"))):
            raise UsageError(f'There is no fact "{fact}". {suggest(name, by_name)}')
        chosen.append(star)
    return {star: _known[db][star] for star in chosen}


def star_of(db: Session, name: str, declaration: Mapping[str, Any], memory: Mapping[str, Any]) -> Star:
    """A fact, from its row of meta.steps."""
    if "joins" not in memory:
        raise UsageError("An earlier version of Lodestar built this file. Use `warehouse run` to bring it up to date.")
    return Star(
        name,
        types=db.columns(wide_view(name)),
        attributes={column: Attribute(*origin) for column, *origin in memory["attributes"]},
        joins={each["alias"]: Join(each["alias"], each["parent"], Link(**each["link"])) for each in memory["joins"]},
        declared_hierarchies=memory["hierarchies"],
        measures=declaration["measures"],
        grain=declaration["layout"].get("grain", []),
        time=memory["time"],
    )


def _read(db: Session) -> Stars:
    if not db.exists(Name("meta", "steps")):
        raise UsageError("Nothing is published here yet. Use `warehouse run` first, or name a project with --project.")
    rows = db.rows(Sql("select inputs, memory from meta.steps where kind = 'aggregate'"))
    aggregates = sorted(([*map(json.loads, row)] for row in rows), key=lambda pair: pair[1]["rows"])
    stars = {}
    facts = Sql("select name, changed_in_run, declaration, memory from meta.steps where kind = 'fact'")
    for table, version, *recorded in db.rows(facts):
        stars[star_of(db, table.removeprefix("core.fact_"), *map(json.loads, recorded))] = [
            Stored(Name(*memory["table"]), **memory["layout"])
            for inputs, memory in aggregates
            if inputs.get(table.lower()) == version
        ]
    return stars
