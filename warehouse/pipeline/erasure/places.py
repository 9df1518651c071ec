"""Finds the columns of sources that hold a dimension's key or repeat its attributes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import duckdb

from warehouse.engine import parse
from warehouse.engine.names import simplified
from warehouse.engine.render import Name, Sql, compose, names, quote, render
from warehouse.engine.session import Session
from warehouse.project.project import Project, dimension_table, staging_table
from warehouse.project.sources import Source
from warehouse.state.erasures import Erasure, Place, is_erased
from warehouse.state.loads import SourceTables, source_label
from warehouse.state.records import SOURCE, Records

GENERIC_NAMES = {"id", "key", "code", "no", "nr", "number", "name"}  # which say nothing of what they identify
SAMPLED_ROWS = 100_000
MIN_TELLING_LENGTH = 3  # of a value that is taken to be the same as an attribute's


def key_names_of(project: Project, dimension: str) -> list[list[str]]:
    """The names under which any source is taken to hold the key."""
    key = project.dimensions[dimension].key
    spellings = [key, [f"{dimension}_{part}" for part in key], *(columns for _, columns in _uses(project, dimension))]
    telling = (each for each in spellings if any(simplified(dimension) in simplified(name) for name in each))
    unusual = [key] if not {*map(simplified, key)} <= GENERIC_NAMES else []
    return [list(each) for each in dict.fromkeys(map(tuple, (*unusual, *telling)))]


def places_in(project: Project, label: str, source: Source, row_key: list[str], erasure: Erasure) -> list[Place]:
    """Those that were found at the erasure, and those that today's declarations and names show."""
    found = [each for each in erasure.places if each.source == label and {*each.columns} <= source.output.keys()]
    dimension = dimension_of(project, erasure)
    declared = [columns for name, columns in _uses(project, dimension) if name.lower() == label] if dimension else []
    by_name = {simplified(name): name for name in source.output}
    named = [[by_name.get(simplified(part), "") for part in parts] for parts in erasure.key_names]
    for columns in (each for each in (*declared, *named) if {*each} <= source.output.keys()):
        place = _place(project, dimension, label, source, row_key, columns)
        found = [
            replace(each, repeats=[*each.repeats, *place.repeats]) if each.columns == columns else each
            for each in found
        ]
        found += [place] if all(each.columns != columns for each in found) else []
    protected = _needed_by_facts(project, label, row_key)
    return [replace(each, repeats=_with_derived(source, each, protected)) for each in found]


def dimension_of(project: Project, erasure: Erasure) -> str | None:
    """Under its new name, if it was renamed."""
    same_key = [name for name, each in project.dimensions.items() if each.key == erasure.key]
    return erasure.dimension if erasure.dimension in project.dimensions else same_key[0] if len(same_key) == 1 else None


def discover(db: Session, project: Project, records: Records, erasure: Erasure) -> list[Place]:
    """Adds what only the published file shows: where transforms take the key from, and which values are repeated."""
    dimension, lineage = project.dimensions[erasure.dimension], _Lineage(db, project)
    attributes = db.columns(dimension_table(erasure.dimension))
    traced = [place for name, columns in _uses(project, erasure.dimension) for place in lineage.places(name, columns)]
    own = {place.source for name in dimension.from_ for place in lineage.places(name, dimension.key)}
    described = {column for name in dimension.from_ for each in attributes for column in lineage.origins(name, each)}
    counted = {source for source, _ in lineage.counted_columns(erasure.dimension)}
    places = []
    for record in SOURCE.among(records):
        label = source_label(record.name)
        if not (source := _source_labelled(project, label)):
            continue
        rows = db.view("rows", SourceTables.of(record).all_rows)
        known = replace(erasure, places=[each for each in traced if _binds(db, rows, each)])
        found = places_in(project, label, source, record.definition.key, known)
        shares = [_repeated_values(db, rows, source, place, erasure) for place in found]
        for place, own_shares in zip(found, shares, strict=True):
            is_own = label in own and any(each.source == label and each.key == place.key for each in known.places)
            is_own = is_own and not _refers(project, erasure.dimension, label, place)
            repeats = [column for origin, column in described if origin == label and is_own]
            # Where a row names two members, such as a buyer and a payer, a column tells of the one that it fits best.
            repeats += [
                name for name, share in own_shares.items() if all(share >= each.get(name, 0) for each in shares)
            ]
            describes = label not in counted if is_own else place.describes
            places.append(replace(place, repeats=sorted({*place.repeats, *repeats}), describes=describes))
    return places


class _Lineage:
    """Follows the columns of transforms back to those of sources, as the catalog has them."""

    def __init__(self, db: Session, project: Project) -> None:
        self.project, self.sources = project, {name.lower() for name in project.sources}
        self._upstream: dict[tuple[str, str], list[tuple[str, str, str | None]]] = {}
        for table, column, *upstream in db.rows(render("state/staging_lineage")):
            self._upstream.setdefault((table, column), []).append(tuple(upstream))

    def origins(self, table: str, column: str) -> Iterator[tuple[str, str]]:
        if table.lower() in self.sources:
            yield table.lower(), column
        else:
            for upstream, name, _ in self._upstream.get((table.lower(), column), ()):
                yield from self.origins(upstream, name)

    def places(self, table: str, key: list[str]) -> Iterator[Place]:
        for source in dict.fromkeys(source for source, _ in self.origins(table, key[0])):
            parts = [[name for origin, name in self.origins(table, part) if origin == source] for part in key]
            if all(parts):
                pairs = zip(key, parts, strict=True)
                sql = [self._expression(table, part) or quote(Name(columns[0])) for part, columns in pairs]
                yield Place(source, sql, list(dict.fromkeys(name for columns in parts for name in columns)), [])

    def counted_columns(self, dimension: str) -> Iterator[tuple[str, str]]:
        """Those without which a fact or another dimension would have other rows."""
        for fact in self.project.facts.values():
            roles = {column for _, columns in fact.roles.values() for column in columns} - {fact.time}
            measured = (column for name, each in fact.measures.items() for column in each.columns(name))
            own = {*fact.grain, *measured, *filter(None, [fact.time])} - roles
            for name in fact.from_:
                yield from [(name.lower(), "")] if name.lower() in self.sources else []
                yield from (origin for column in own for origin in self.origins(name, column))
        for name, other in self.project.dimensions.items():
            if name != dimension and other.key != self.project.dimensions[dimension].key:
                yield from (origin for each in other.from_ for origin in self.origins(each, other.key[0]))

    def _expression(self, table: str, column: str) -> str | None:
        upstream = self._upstream.get((table.lower(), column), []) if table.lower() not in self.sources else []
        return next((sql or self._expression(source, name) for source, name, sql in upstream), None)


def _uses(project: Project, dimension: str) -> Iterator[tuple[str, list[str]]]:
    """Each source or transform that declarations say has the key, with its columns."""
    own = project.dimensions[dimension]
    yield from ((name, columns) for name in own.from_ for columns in (own.key, own.parent) if columns)
    for table, role in project.references(dimension):
        referrer = project.referrers[table]
        yield from ((name, referrer.roles[role][1]) for name in referrer.from_)


def _refers(project: Project, dimension: str, label: str, place: Place) -> bool:
    """Whether some columns of the dimension's own source name another member, such as its parent."""
    own = project.dimensions[dimension]
    return (
        bool(own.parent)
        and place.columns != own.key
        and len(place.columns) == len(own.parent)
        and bool(
            {*map(simplified, place.columns)} & {*map(simplified, own.parent)} or label in map(str.lower, own.from_)
        )
    )


def _place(
    project: Project, dimension: str | None, label: str, source: Source, row_key: list[str], columns: list[str]
) -> Place:
    own = project.dimensions.get(dimension or "")
    inputs = {name.lower(): name for name in own.from_} if own else {}
    is_own = bool(own and label in inputs and columns == own.key)
    stems = {name.lower().rpartition("_")[0] or name.lower() for name in columns} - GENERIC_NAMES
    referrers = (each for each in project.referrers.values() if label in map(str.lower, each.from_))
    stems.update(
        role.lower() for each in referrers for role, link in each.roles.items() if link == (dimension, columns)
    )
    repeats = [name for name in source.output if any(name.lower().startswith(f"{stem}_") for stem in stems)]
    repeats += own.attributes_among(list(source.output)) if own and is_own else []
    if is_own:
        describes = not project.facts_from(inputs[label]) and len(project.dimensions_from(inputs[label])) == 1
    else:  # a mart's source with a row for each member
        describes = "." in label and {*row_key} == {*columns}
    return Place(label, [quote(Name(name)) for name in columns], columns, repeats, describes)


def _needed_by_facts(project: Project, label: str, row_key: list[str]) -> set[str]:
    """The columns that must stay, for rows to count as they did."""
    needed = {*row_key}
    for fact in (fact for fact in project.facts.values() if label in map(str.lower, fact.from_)):
        needed.update(fact.grain, *(columns for _, columns in fact.roles.values()))
        for name, measure in fact.measures.items():
            needed.update(measure.columns(name) if measure.aggregate != "count_distinct" else ())
            needed.update(word for word, _ in parse.calls(measure.sql or ""))
    return needed


def _with_derived(source: Source, place: Place, protected: set[str]) -> list[str]:
    """Its repeats, the text that its key is derived from, and the text that is derived from any of those."""
    texts = {name.lower(): name for name, column in source.output.items() if column.type == "text"}
    reads = {
        name: {word for word, _ in parse.calls(column.sql)} for name, column in source.columns.items() if column.sql
    }
    found = {*place.repeats, *(texts[word] for name in place.columns for word in reads.get(name, set()) & texts.keys())}
    found |= {name for name in texts.values() if reads.get(name, set()) & {*map(str.lower, (*found, *place.columns))}}
    return [name for name in source.output if name in found - protected - {*place.columns}]


def _repeated_values(db: Session, rows: Name, source: Source, place: Place, erasure: Erasure) -> dict[str, float]:
    """The text columns that repeat an attribute, in most rows or in the members' own, with the share that does."""
    table = dimension_table(erasure.dimension)
    attributes = [name for name, kind in db.columns(table).items() if kind == "VARCHAR"]
    texts = [name for name, column in source.output.items() if column.type == "text" and name not in place.columns]
    if not (attributes and texts):
        return {}
    members = members_among(db, rows, place.key, erasure.salt, erasure.digests)
    query = render(
        "pipeline/erasure/repeating_columns",
        rows=rows,
        texts=texts,
        is_theirs=is_member(place.key, members),
        dimension=table,
        attributes=[name for name in attributes if name not in erasure.key],
        key=erasure.key,
        key_sql=[*map(Sql, place.key)],
        is_erased=erasure.matches(erasure.key),
        sampled_rows=SAMPLED_ROWS,
        min_length=MIN_TELLING_LENGTH,
    )
    return dict(db.rows(query))


def members_among(db: Session, rows: Name, key: list[str], salt: str, digests: Iterable[str]) -> Name:
    """The erased keys that some rows have. Each distinct key is hashed once."""
    parts = [compose("({}) as {}", Sql(sql), Name(f"part_{number}")) for number, sql in enumerate(key)]
    is_wanted = is_erased(salt, names(f"part_{number}" for number in range(len(key))), digests)
    return db.step("erased_keys", compose("from (select distinct {} from {}) where {}", parts, rows, is_wanted))


def is_member(key: list[str], members: Name) -> Sql:
    return compose("(({}) in (from {}))", [Sql(f"({sql})") for sql in key], members)


def _binds(db: Session, rows: Name, place: Place) -> bool:
    """A key that a transform computes from several tables cannot be computed from one of them."""
    try:
        return bool(db.columns(compose("select {} from {}", [*map(Sql, place.key), *names(place.columns)], rows)))
    except duckdb.Error:
        return False


def _source_labelled(project: Project, label: str) -> Source | None:
    sources = {source_label(staging_table(name)): each for name, each in project.sources.items()}
    for mart, declared in project.marts.items():
        sources |= {source_label(Name(mart, name)): each for name, each in declared.sources.items()}
    return sources.get(label)
