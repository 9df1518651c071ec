"""Drafts dimensions: from lookup tables, and from the columns of a fact's own rows."""

from dataclasses import dataclass, field

from warehouse.engine.names import free_name
from warehouse.engine.session import Session
from warehouse.errors import counted
from warehouse.project.star import DATE
from warehouse.project.validate import VERSION_COLUMNS
from warehouse.scaffold.init import words
from warehouse.scaffold.init.dependencies import Embedded
from warehouse.scaffold.init.draft import CHECK, Entry
from warehouse.scaffold.init.tables import Table


@dataclass(frozen=True)
class Members:
    """A drafted dimension, and where its members are found."""

    name: str
    table: Table
    key: str
    label: str | None = None  # the attribute that names a member
    levels: list[str] = field(default_factory=list)  # attributes that group members, from the top


@dataclass(frozen=True)
class Role:
    column: str
    members: Members | None  # None for the calendar
    comment: str = ""


class Dimensions:
    def __init__(self, db: Session, section: Entry) -> None:
        self._db = db
        self._section = section
        self._of_lookup: dict[Table, Members] = {}
        self._embedded: dict[tuple[str, str], Members] = {}  # by name and the key's type
        self._under_way: set[Table] = set()

    def of_lookup(self, table: Table, lookups: list[Table], comment: str = "") -> Members:
        if table in self._of_lookup:
            return self._of_lookup[table]
        assert table.key
        stem = words.stem(table.key)
        name = stem if stem in words.ENTITY and table.noun not in words.ENTITY else table.noun
        entry = Entry({"from": table.name, "key": [table.key]})
        members = self._add(name, table, table.key, list(table.profiles), entry, comment)
        self._of_lookup[table] = members
        if table.key_repeats and (effective := self._effective(table, table.key)):
            entry.set("history", True, f"Some keys have several rows, which {effective} tells apart.")
            entry.set("effective", effective)
        elif table.key_repeats:
            doubt = f"{CHECK}a file gives several rows for {counted(table.key_repeats, 'key')}. The last is taken."
            entry.set("on_conflict", "latest", doubt)
        self._under_way.add(table)
        entry.set("dimensions", role_entry(self.roles_of(table, lookups)))
        self._under_way.remove(table)
        return members

    def roles_of(self, table: Table, lookups: list[Table]) -> dict[str, Role]:
        """A table's references to lookups, less any that would close a circle."""
        usable = [each for each in table.references.values() if each.parent in set(lookups) - self._under_way]
        roles: dict[str, Role] = {}
        for reference in usable:
            members, parent = self.of_lookup(reference.parent, lookups), reference.parent
            stem = words.stem(reference.column)
            alone = sum(each.parent is parent for each in usable) == 1
            name = members.name if alone and not stem.endswith(f"_{members.name}") else stem or members.name
            comment = ""
            if not reference.named:
                comment = f"{CHECK}the values of {reference.column} are keys of {parent.name}, but the names differ."
            elif reference.missing:
                comment = f"{parent.name} lacks {counted(reference.missing, 'key')}. Those get inferred members."
            roles[free_name(name, {DATE, *roles})] = Role(reference.column, members, comment)
        return roles

    def of_embedded(self, table: Table, found: Embedded) -> tuple[Members, list[str]]:
        """The dimension, which facts share, and the columns that this fact can leave to it."""
        identity = found.name, table.profiles[found.key].column.type
        if identity in self._embedded:
            return self._embedded[identity], []
        entry = Entry({"from": table.name if found.attributes else None, "key": [found.key]})
        moved = [name for name in found.attributes if name not in found.doubtful]
        entry.set(
            "attributes", found.attributes, f"In all rows, {found.key} fixes {', '.join(moved)}." if moved else ""
        )
        if found.doubtful:
            faults = [f"{name} varies for {counted(count, 'key')}" for name, count in found.doubtful.items() if count]
            doubt = "; ".join(faults) or f"the data does not prove that {found.key} fixes {', '.join(found.doubtful)}"
            doubt = f"{CHECK}{doubt}. The dimension takes the commonest value, and the fact keeps each row's own."
            entry.set("on_conflict", "most_frequent", doubt)
        elif moved:
            entry.set("on_conflict", "latest")
        members = self._embedded[identity] = self._add(found.name, table, found.key, found.attributes, entry)
        return members, moved

    def _effective(self, table: Table, key: str) -> str | None:
        """The column that dates each of a key's rows, if it is named so."""
        dates = [name for name, each in table.profiles.items() if each.fits_calendar and name in words.CHANGE_DATE]
        is_free = not table.profiles.keys() & set(VERSION_COLUMNS) - set(dates[:1])
        return next((name for name in dates[:1] if is_free and not table.repeats(self._db, [key, name])), None)

    def _add(self, name: str, table: Table, key: str, columns: list[str], entry: Entry, comment: str = "") -> Members:
        name = free_name("calendar" if name == DATE else name, self._section.settings)
        texts = [each for each in columns if each != key and table.profiles[each].column.type == "text"]
        labels = [each for each in texts if each in words.LABEL and each not in words.GROUP]
        label = min(labels, key=lambda each: not each.endswith("name"), default=None)
        levels = _levels(table, texts, words.GROUPS) or _levels(table, texts, words.PLACES)
        if len(levels) > 1:
            entry.set("hierarchy", levels)
        self._section.set(name, entry, comment)
        return Members(name, table, key, label, levels)


def role_entry(roles: dict[str, Role]) -> Entry:
    entry = Entry()
    for name, role in roles.items():
        dimension = role.members.name if role.members else DATE
        value = role.column if name == dimension else {"dimension": dimension, "columns": role.column}
        entry.set(name, value, role.comment)
    return entry


def _levels(table: Table, columns: list[str], ladder: list[str]) -> list[str]:
    """The columns on a ladder of names, as far as they are well filled and each splits the one above."""
    levels: list[str] = []
    for rung in map(words.Words, ladder):
        for name in [each for each in columns if each in rung and each not in levels][:1]:
            profile = table.profiles[name]
            finer = not levels or profile.distinct > table.profiles[levels[-1]].distinct
            if finer and profile.filled >= 0.9 * table.count:
                levels.append(name)
    return levels
