"""Learns the facts and their aggregates from meta.steps, so that a cube needs nothing but the file."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from warehouse.engine.render import Name, Sql
from warehouse.engine.session import Session
from warehouse.errors import UsageError, suggest
from warehouse.project.project import dimension_table, fact_table, folded, wide_view
from warehouse.project.star import DATE
from warehouse.serve.cube.star import Attribute, Star
from warehouse.serve.cube.stored import Stored
from warehouse.star.links import Link
from warehouse.star.wide import FACT, Join

Steps = Mapping[str, Mapping[str, Any]]  # rows of meta.steps, by their names in lower case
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


def star_of(db: Session, steps: Steps, name: str) -> Star:
    step = steps[folded(fact_table(name))]
    declared, memory = step["declaration"]["layout"][0][0], step["memory"]
    return Star(
        name,
        types=db.columns(wide_view(name)),
        attributes={column: Attribute(*origin) for column, *origin in memory["attributes"]},
        joins={join.alias: join for join in _joins(steps, declared, FACT)},
        declared_hierarchies=memory["hierarchies"],
        measures=step["declaration"]["measures"],
        grain=declared.get("grain", []),
        time=memory["time"],
    )


def _read(db: Session) -> Stars:
    if not db.exists(Name("meta", "steps")):
        raise UsageError("Nothing is published here yet. Use `warehouse run` first, or name a project with --project.")
    rows = db.rows(Sql("select name, kind, changed_in_run, declaration, inputs, memory from meta.steps"))
    fields = ("name", "kind", "changed_in_run", "declaration", "inputs", "memory")
    steps = {row[0].lower(): dict(zip(fields, (*row[:3], *map(json.loads, row[3:])), strict=True)) for row in rows}
    stars = {}
    for key, fact in steps.items():
        if fact["kind"] == "fact":
            fresh = [
                Stored(Name(*step["memory"]["table"]), **step["memory"]["layout"])
                for step in sorted(steps.values(), key=lambda step: step["memory"].get("rows", 0))
                if step["kind"] == "aggregate" and step["inputs"].get(key) == fact["changed_in_run"]
            ]
            stars[star_of(db, steps, fact["name"].removeprefix("core.fact_"))] = fresh
    return stars


def _joins(steps: Steps, declared: Mapping[str, Any], parent: str) -> Iterator[Join]:
    roles = declared.get("dimensions", {}) | ({DATE: {"columns": [declared["time"]]}} if "time" in declared else {})
    for role, reference in roles.items():
        alias, name = role if parent == FACT else f"{parent}_{role}", reference.get("dimension") or role
        dimension = {"key": [DATE]} if name == DATE else steps[folded(dimension_table(name))]["declaration"]
        link = Link(role, reference["columns"], name, dimension["key"], bool(dimension.get("history")))
        yield Join(alias, parent, link)
        yield from _joins(steps, dimension, alias)
