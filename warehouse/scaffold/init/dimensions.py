"""Drafts dimensions: from lookup tables, and from the columns of a fact's own rows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from warehouse.engine.names import free_name
from warehouse.engine.session import Session
from warehouse.errors import counted
from warehouse.project.star import DATE
from warehouse.project.validate import VERSION_COLUMNS
from warehouse.scaffold.init import words
from warehouse.scaffold.init.dependencies import EmbeddedDimension
from warehouse.scaffold.init.draft import CHECK, Entry
from warehouse.scaffold.init.tables import Table


@dataclass(frozen=True)
class DraftDimension:
    """A drafted dimension, and the table that holds its members."""

    name: str
    table: Table
    key: str
    label: str | None = None  # the attribute that names a member
    levels: list[str] = field(default_factory=list)  # attributes that group members, from the top


@dataclass(frozen=True)
class Role:
    column: str
    dimension: DraftDimension | None  # None for the calendar
    comment: str = ""
    prefix: str | None = None


class Dimensions:
    """Drafts each dimension once, into the `dimensions` section of the YAML."""

    def __init__(self, db: Session, section: Entry) -> None:
        self._db = db
        self._section = section
        self._of_lookup: dict[Table, DraftDimension] = {}
        self._embedded: dict[tuple[str, str], DraftDimension] = {}  # by name and the key's type
        self._snowflakes: dict[str, dict[str, Role]] = {}  # the roles of each lookup, by its name
        self._in_progress: set[Table] = set()

    def of_lookup(self, table: Table, lookups: list[Table], comment: str = "") -> DraftDimension:
        if table in self._of_lookup:
            return self._of_lookup[table]
        assert table.key
        stem = words.stem(table.key)
        is_named_by_key = stem in words.ENTITY and table.noun not in words.ENTITY and stem not in self._section.settings
        name = stem if is_named_by_key else table.noun
        entry = Entry({"from": table.name, "key": [table.key]})
        dimension = self._add(name, table, table.key, list(table.profiles), entry, comment)
        self._of_lookup[table] = dimension
        if table.key_repeats and (effective := self._effective(table, table.key)):
            entry.set("history", True, f"Some keys have several rows, which {effective} tells apart.")
            entry.set("effective", effective)
        elif table.key_repeats:
            warning = f"{CHECK}a file gives several rows for {counted(table.key_repeats, 'key')}. The last is taken."
            entry.set("on_conflict", "latest", warning)
        self._in_progress.add(table)
        self._snowflakes[dimension.name] = self.roles_of(table, lookups)
        self._in_progress.remove(table)
        return dimension

    def roles_of(self, table: Table, lookups: list[Table]) -> dict[str, Role]:
        """A table's references to lookup tables, without any that would form a cycle."""
        usable = [each for each in table.references.values() if each.parent in set(lookups) - self._in_progress]
        roles: dict[str, Role] = {}
        for reference in usable:
            dimension, parent = self.of_lookup(reference.parent, lookups), reference.parent
            stem = words.stem(reference.column)
            alone = sum(each.parent is parent for each in usable) == 1
            name = dimension.name if alone and not stem.endswith(f"_{dimension.name}") else stem or dimension.name
            comment = ""
            if not reference.named:
                comment = f"{CHECK}the values of {reference.column} are keys of {parent.name}, but the names differ."
            elif reference.missing:
                comment = f"{parent.name} lacks {counted(reference.missing, 'key')}. Those get inferred members."
            roles[free_name(name, {DATE, *roles})] = Role(reference.column, dimension, comment)
        return roles

    def of_embedded(self, table: Table, found: EmbeddedDimension) -> tuple[DraftDimension, list[str]]:
        """The dimension, which facts share, and the columns that move into it from this fact.

        They move only into a dimension with versions, where a later value cannot relabel earlier rows.
        """
        identity = found.name, table.profiles[found.key].column.type
        if identity in self._embedded:
            return self._embedded[identity], []
        entry = Entry({"from": table.name if found.attributes else None, "key": [found.key]})
        entry.set("attributes", found.attributes)
        is_dated = (
            table.time and table.has_no_nulls(table.time) and not {found.key, *found.attributes} & set(VERSION_COLUMNS)
        )
        moved = found.attributes if is_dated and not found.unproven else []
        if moved:
            entry.comments["attributes"] = f"In all rows, {found.key} fixes these."
            entry.set("history", True, "A later value starts a version. Two values at one time stop the run.")
            entry.set("effective", table.time)
        elif found.attributes:
            entry.set("on_conflict", "most_frequent", "The fact keeps each row's own values too.")
            if conflicts := [f"{name} varies for {counted(n, 'key')}" for name, n in found.unproven.items() if n]:
                entry.mark(
                    "on_conflict",
                    f"{'; '.join(conflicts)}. This takes the commonest, and the fact keeps each row's own.",
                )
        dimension = self._embedded[identity] = self._add(found.name, table, found.key, found.attributes, entry)
        return dimension, moved

    def shorten_prefixes(self, roles_of_facts: list[dict[str, Role]]) -> None:
        """Names a snowflaked dimension's attributes after it alone, unless some fact reaches it in two ways."""
        reached = [Counter(self._reached(roles)) for roles in roles_of_facts]
        for name, roles in self._snowflakes.items():
            for role_name, role in roles.items():
                if role.dimension and all(counts[role.dimension.name] <= 1 for counts in reached):
                    roles[role_name] = replace(role, prefix=role_name)
            self._section.settings[name].set("dimensions", role_entry(roles))

    def _reached(self, roles: dict[str, Role]) -> Iterator[str]:
        for role in roles.values():
            if role.dimension:
                yield role.dimension.name
                yield from self._reached(self._snowflakes.get(role.dimension.name, {}))

    def _effective(self, table: Table, key: str) -> str | None:
        """The effective-date column of a slowly changing dimension, if its name says so and it is unique per key."""
        dates = [name for name, each in table.profiles.items() if each.is_calendar_date and name in words.CHANGE_DATE]
        is_free = not table.profiles.keys() & set(VERSION_COLUMNS) - set(dates[:1])
        return next((name for name in dates[:1] if is_free and not table.repeats(self._db, [key, name])), None)

    def _add(
        self, name: str, table: Table, key: str, columns: list[str], entry: Entry, comment: str = ""
    ) -> DraftDimension:
        name = free_name("calendar" if name == DATE else name, self._section.settings)
        texts = [each for each in columns if each != key and table.profiles[each].column.type == "text"]
        labels = [each for each in texts if each in words.LABEL and each not in words.GROUP]
        label = min(labels, key=lambda each: not each.endswith("name"), default=None)
        levels = _levels(table, texts, words.PRODUCT_LEVELS) or _levels(table, texts, words.GEOGRAPHY_LEVELS)
        if len(levels) > 1:
            entry.set("hierarchy", levels)
        self._section.set(name, entry, comment)
        return DraftDimension(name, table, key, label, levels)


def role_entry(roles: dict[str, Role]) -> Entry:
    entry = Entry()
    for name, role in roles.items():
        target = role.dimension.name if role.dimension else DATE
        given = {"dimension": target if name != target else None, "columns": role.column, "prefix": role.prefix}
        settings = {setting: value for setting, value in given.items() if value}
        entry.set(name, settings if len(settings) > 1 else role.column, role.comment)
    return entry


def _levels(table: Table, columns: list[str], level_names: list[str]) -> list[str]:
    """The columns that match the level names in order, are mostly filled, and are finer than the level above."""
    levels: list[str] = []
    for level_name in map(words.NamePattern, level_names):
        for name in [each for each in columns if each in level_name and each not in levels][:1]:
            profile = table.profiles[name]
            finer = not levels or profile.distinct > table.profiles[levels[-1]].distinct
            if finer and profile.non_null >= 0.9 * table.count:
                levels.append(name)
    return levels
