"""A fact joined back to its dimensions."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from warehouse.engine import parse
from warehouse.engine.names import free_name
from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import suggest
from warehouse.project.project import Project, fact_table
from warehouse.project.star import DATE, Dimension, Referrer
from warehouse.project.validate import VERSION_COLUMNS
from warehouse.star.links import Link, links_of

FACT = "_fact"  # the fact's alias in these queries


@dataclass(frozen=True)
class Join:
    alias: str  # the role, after those that lead to it: `product`, `product_supplier`
    parent: str
    link: Link


class Attribute(NamedTuple):
    """Where a column of the wide view comes from."""

    role: str
    dimension: str
    name: str


@dataclass(frozen=True)
class WideColumn:
    name: str
    alias: str  # of the table it comes from
    source_name: str  # its name there


@dataclass(frozen=True)
class Computed:
    """A column of the wide view that a measure's `sql` gives."""

    measure: str
    sql: str
    reads: list[str]  # columns of the wide view, computed ones included, and all that those read


class Wide:
    """The layout of a fact's wide view. `source_columns` are those of the rows it was loaded from."""

    def __init__(self, db: Session, project: Project, name: str, source_columns: list[str]) -> None:
        self.project, self.name = project, name
        with_prefixes = list(_joins(project, project.facts[name], FACT))
        self.joins = [join for join, _ in with_prefixes]
        stored = set(stored_columns(project, name, source_columns))
        self.own = [WideColumn(each, FACT, each) if each in stored else self._key(each) for each in source_columns]
        self.attributes: list[WideColumn] = []
        taken = {column.lower() for column in source_columns}
        for join, prefix in with_prefixes:
            for attribute in attributes_of(db, join.link):
                if attribute in join.link.key and not join.link.is_date:
                    continue  # it is there as a column of the table that refers to it
                wide_name = prefixed(prefix, attribute)
                if attribute == DATE and join.link.is_date and wide_name.lower() in taken:
                    continue
                while wide_name.lower() in taken:
                    wide_name = f"dim_{wide_name}"
                taken.add(wide_name.lower())
                self.attributes.append(WideColumn(wide_name, join.alias, attribute))
        self.computed: dict[str, Computed] = {}
        for measure, declared in project.facts[name].measures.items():
            if declared.sql:
                self._add_computed(measure, declared.sql)

    @property
    def columns(self) -> list[WideColumn]:
        return self.own + self.attributes

    def query(self, files: Collection[int] | None = None) -> Sql:
        """The wide view, or its rows from some files."""
        return with_computed(self.joined(files), self.name, self.computed)

    def joined(self, files: Collection[int] | None = None) -> Sql:
        """The same without its computed columns."""
        return self._render(self.columns, self.joins, files)

    def source_rows(self) -> Sql:
        """The rows as they were loaded, each with its file and its place in the fact."""
        joins = [join for join in self.joins if any(column.alias == join.alias for column in self.own)]
        columns = [*self.own, WideColumn("_file", FACT, "_file"), WideColumn("_row", FACT, "rowid")]
        return self._render(columns, joins, None)

    def origins(self) -> dict[str, Attribute]:
        """The columns that come from a dimension."""
        dimensions = {join.alias: join.link.dimension for join in self.joins}
        return {
            each.name: Attribute(each.alias, dimensions[each.alias], each.source_name)
            for each in self.columns
            if each.alias != FACT
        }

    def hierarchies(self) -> dict[str, list[str]]:
        """For each role whose dimension has a hierarchy, its columns from the top down."""
        named = {(column.alias, column.source_name): column.name for column in self.columns}
        for join in self.joins:  # a natural key is named as in the table that refers to it
            for column, key in zip(join.link.columns, join.link.key, strict=True):
                named.setdefault((join.alias, key), named.get((join.parent, column), column))

        def column_for(join: Join, level: str, dimension: Dimension) -> str:
            below = {
                spelling: column
                for (alias, attribute), column in named.items()
                if alias in self._roles_below(join.alias)
                for path in [alias.removeprefix(f"{join.alias}_")]
                for spelling in (f"{path}.{attribute}", prefixed(path, attribute), column)
            }
            levels = below | {attribute: column for (alias, attribute), column in named.items() if alias == join.alias}
            if level not in levels:
                problem = f'the dimension has no column "{level}". {suggest(level, levels)}'
                raise (dimension.origin / "hierarchy").error(f"hierarchy: {problem}")
            return levels[level]

        return {
            join.alias: [column_for(join, level, dimension) for level in dimension.hierarchy]
            for join in self.joins
            if (dimension := self.project.dimensions.get(join.link.dimension)) and dimension.hierarchy
        }

    def altered(self, attributes: Mapping[str, Collection[str]], rekeyed: Collection[str]) -> frozenset[str]:
        """The columns that change with some attributes of each dimension, and with the keys of some of its roles."""
        changed = {join.alias: attributes.get(join.link.dimension, ()) for join in self.joins}
        moved = set(rekeyed)
        for join in self.joins:  # each comes after its parent
            if join.parent in moved or join.link.role_key in changed.get(join.parent, ()):
                moved.add(join.alias)
        altered = {
            each.name for each in self.columns if each.alias in moved or each.source_name in changed.get(each.alias, ())
        }
        return frozenset(altered | {column for column, each in self.computed.items() if altered & {*each.reads}})

    def _add_computed(self, measure: str, sql: str) -> None:
        known, words = [*(each.name for each in self.columns), *self.computed], {word for word, _ in parse.calls(sql)}
        reads = [column for column in known if column.lower() in words]
        reads += [further for column in reads if column in self.computed for further in self.computed[column].reads]
        self.computed[free_name(measure, known)] = Computed(measure, parse.embeddable(sql), list(dict.fromkeys(reads)))

    def _roles_below(self, alias: str) -> set[str]:
        children = {join.alias for join in self.joins if join.parent == alias}
        return children.union(*map(self._roles_below, children))

    def _render(self, columns: list[WideColumn], joins: list[Join], files: Collection[int] | None) -> Sql:
        return render("star/wide", fact=fact_table(self.name), columns=columns, joins=joins, files=files)

    def _key(self, column: str) -> WideColumn:
        """A natural key is stored once, in its dimension."""
        join = next(join for join in self.joins if not join.link.is_date and column in join.link.columns)
        return WideColumn(column, join.alias, join.link.key[join.link.columns.index(column)])


def with_computed(rows: Sql, fact: str, computed: Mapping[str, Computed]) -> Sql:
    values = [compose("({}) as {}", Sql(each.sql), Name(column)) for column, each in computed.items()]
    return compose("select *, {}\nfrom (\n{}\n) as {}", values, rows, Name(fact)) if values else rows


def stored_columns(project: Project, name: str, columns: list[str]) -> list[str]:
    """Those of its source's columns that a fact table holds itself."""
    links = links_of(project, project.facts[name])
    replaced = {column for link in links if not link.is_date for column in link.columns}
    dates = {column for link in links if link.is_date for column in link.columns}
    return [column for column in columns if column not in replaced - dates]


def _joins(project: Project, referrer: Referrer, parent: str) -> Iterator[tuple[Join, str]]:
    """A table's own joins, then those of the dimensions it reaches. Each comes with the prefix of its attributes."""
    path = "" if parent == FACT else f"{parent}_"
    joins = [Join(path + link.role, parent, link) for link in links_of(project, referrer)]
    prefixes = {name: role.prefix for name, role in referrer.dimensions.items()}
    yield from ((join, prefixes.get(join.link.role) or join.alias) for join in joins)
    for join in joins:
        if not join.link.is_date:
            yield from _joins(project, project.dimensions[join.link.dimension], join.alias)


def attributes_of(db: Session, link: Link) -> list[str]:
    technical = {link.surrogate, "is_inferred", *(f"{role}_key" for role in link.own_roles)}
    technical.update(VERSION_COLUMNS if link.history else [])
    return [column for column in db.columns(link.table) if column not in technical]


def prefixed(role: str, attribute: str) -> str:
    """`ROLE_ATTRIBUTE`, with no part said twice: `product_type`, `product_supplier_name`."""
    parts = role.split("_")
    for start in range(len(parts)):
        tail = "_".join(parts[start:]).lower()
        if attribute.lower() == tail or attribute.lower().startswith(f"{tail}_"):
            return "_".join([*parts[:start], attribute])
    return f"{role}_{attribute}"
