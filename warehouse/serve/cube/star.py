"""A fact as a cube sees it: its wide view's columns, their dimensions, and their functional dependencies."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.project.calendar import FISCAL_LEVELS
from warehouse.project.project import fact_table
from warehouse.project.star import DATE
from warehouse.star.wide import FACT, Attribute, Computed, Join, WideColumn, with_computed
from warehouse.state.aged import Aged
from warehouse.state.records import StoredMeasure

CALENDAR_LEVELS = ("year", "quarter", "month", "date")
CALENDAR_PATHS = {
    "quarter": "year",
    "month": "year",
    "iso_week": "iso_year",
    **dict.fromkeys(FISCAL_LEVELS[1:], "fiscal_year"),
}
PERIOD_ATTRIBUTES = (  # each of these identifies one unbroken run of days
    *((DATE,), ("year",), ("iso_year",), ("fiscal_year",)),
    *((above, level) for level, above in CALENDAR_PATHS.items()),
)
CALENDAR_DEPENDENCIES = (  # attributes, and those that they determine
    (("year", "month", "day"), ("date",)),
    (("iso_year", "iso_week", "weekday"), ("date",)),
    (("month",), ("quarter", "month_name")),
    (("month_name",), ("month",)),
    (("weekday",), ("weekday_name",)),
    (("weekday_name",), ("weekday",)),
    (("fiscal_period",), ("fiscal_quarter",)),
    (("fiscal_year", "fiscal_week", "weekday"), ("date",)),
)
OF_FISCAL_WEEKS = ((("fiscal_week",), ("fiscal_period",)),)
OF_FISCAL_MONTHS = (
    (("month",), ("fiscal_period",)),
    (("fiscal_period",), ("month",)),
    (("year", "month"), ("fiscal_year",)),
    (("fiscal_year", "fiscal_period"), ("year",)),
)


@dataclass(frozen=True)
class Bridge:
    """A table through which a row of a fact reaches any number of a dimension's members."""

    role: str
    table: Name
    on: dict[str, str]  # the table's column for each of the fact's that it is joined on
    columns: dict[str, str]  # the table's column for each that a cube gains
    key: list[str]  # those among them that identify a member
    weight: str | None  # SQL over the table


@dataclass(frozen=True, eq=False)
class Star:
    name: str
    types: dict[str, str]  # of the wide view's columns
    attributes: dict[str, Attribute]  # those of them that come from a dimension
    joins: dict[str, Join]  # by role, each after its parent
    declared_hierarchies: dict[str, list[str]]
    measures: Mapping[str, StoredMeasure]
    grain: list[str]
    time: str | None
    computed: dict[str, Computed]
    has_fiscal_weeks: bool  # whether its fiscal periods are whole weeks, and not months
    aged: Aged | None  # the time whose detail is gone
    bridges: tuple[Bridge, ...] = ()  # their columns are among `types` and `attributes`, but not in the wide view

    def bridges_to(self, columns: Collection[str]) -> list[Bridge]:
        return [bridge for bridge in self.bridges if not bridge.columns.keys().isdisjoint(columns)]

    @cached_property
    def bridged(self) -> frozenset[str]:
        return frozenset(column for bridge in self.bridges for column in bridge.columns)

    @property
    def roles(self) -> list[str]:
        return [*self.joins, *(bridge.role for bridge in self.bridges)]

    def rows(self, columns: Collection[str], scope: Sql | None = None) -> Sql:
        """Some columns of the wide view. Unlike the view, this joins only the dimensions that they need."""
        needed = {*columns, *(column for bridge in self.bridges_to(columns) for column in bridge.on)} - self.bridged
        needed.update(*(each.reads for column, each in self.computed.items() if column in columns))
        stored = (column for column in [*self.types, "_file"] if column not in self.computed)
        chosen = [self._origin(column) for column in stored if column in needed]
        roles = {column.alias for column in chosen}
        for join in reversed(self.joins.values()):
            roles.update([join.parent] if join.alias in roles else [])
        query = render(
            "star/wide",
            fact=fact_table(self.name),
            columns=chosen or [WideColumn("_file", FACT, "_file")],
            joins=[join for join in self.joins.values() if join.alias in roles],
            files=None,
        )
        query = compose("{}\nwhere {}", query, scope) if scope else query
        return with_computed(query, self.name, {name: each for name, each in self.computed.items() if name in needed})

    def columns_of(self, role: str) -> dict[str, str]:
        """The wide column of each attribute of a role."""
        return self._by_role.get(role, {})

    def key_of(self, role: str) -> list[str]:
        """The wide columns that hold a role's natural key. For a date, that may be a timestamp."""
        if not (join := self.joins.get(role)):
            return next(bridge.key for bridge in self.bridges if bridge.role == role)
        if join.parent == FACT:
            return join.link.columns
        return [self.columns_of(join.parent)[column] for column in join.link.columns]

    @cached_property
    def date_roles(self) -> list[str]:
        """The fact's own time comes first."""
        return sorted((role for role, join in self.joins.items() if join.link.is_date), key=lambda role: role != DATE)

    def date_role_of(self, column: str) -> str | None:
        """The role whose date this column is, or is an attribute of."""
        return next(
            (role for role in self.date_roles if column in (*self.columns_of(role).values(), *self.key_of(role))), None
        )

    @cached_property
    def hierarchies(self) -> dict[str, list[str]]:
        calendars = {role: self.columns_of(role) for role in self.date_roles}
        return (
            self.declared_hierarchies
            | {
                role: [columns[level] for level in CALENDAR_LEVELS if level in columns]
                for role, columns in calendars.items()
            }
            | {
                "fiscal" if role == DATE else f"{role}_fiscal": [
                    columns[level] for level in (*FISCAL_LEVELS, DATE) if level in columns
                ]
                for role, columns in calendars.items()
                if FISCAL_LEVELS[0] in columns
            }
        )

    def path(self, column: str) -> list[str]:
        """A level, preceded by the higher levels that are needed to identify its members: year, then month."""
        for role in self.date_roles:
            for level, above in CALENDAR_PATHS.items():
                if self.columns_of(role).get(level) == column:
                    return [self.columns_of(role)[above], column]
        for levels in self.declared_hierarchies.values():
            if column in levels:
                return levels[: levels.index(column) + 1]
        return [column]

    @cached_property
    def time_columns(self) -> frozenset[str]:
        """The fact's time column, and its calendar attributes."""
        return frozenset([self.time, *self.columns_of(DATE).values()] if self.time else [])

    @cached_property
    def series(self) -> frozenset[str]:
        """The columns that identify what is observed repeatedly, such as a product in a store."""
        if self.time in self.grain:
            return frozenset(self.grain) - self.time_columns
        links = [join.link for join in self.joins.values() if join.parent == FACT and not join.link.is_date]
        return frozenset(column for link in links for column in link.columns)

    def determined_by(self, columns: Iterable[str]) -> set[str]:
        """The closure of some columns under the functional dependencies: all columns that they determine."""
        known = set(columns)
        while (
            new := {column for given, determined in self._dependencies if given <= known for column in determined}
            - known
        ):
            known |= new
        return known

    @cached_property
    def _dependencies(self) -> list[tuple[set[str], list[str]]]:
        return [
            (set(given), list(determined)) for role in self.joins for given, determined in self._dependencies_of(role)
        ]

    def _dependencies_of(self, role: str) -> Iterator[tuple[Iterable[str], Iterable[str]]]:
        link, columns, key = self.joins[role].link, self.columns_of(role), self.key_of(role)
        if not link.history:
            yield key, columns.values()
        if link.is_date:
            if DATE in columns:
                yield [columns[DATE]], [*columns.values(), *(key if self.types[key[0]] == "DATE" else [])]
            fiscal = OF_FISCAL_WEEKS if self.has_fiscal_weeks else OF_FISCAL_MONTHS
            for given, determined in (*CALENDAR_DEPENDENCIES, *fiscal):
                if columns.keys() >= {*given}:
                    yield [columns[each] for each in given], [columns[each] for each in determined if each in columns]

    @cached_property
    def _by_role(self) -> dict[str, dict[str, str]]:
        found: dict[str, dict[str, str]] = {role: {} for role in self.joins}
        for column, attribute in self.attributes.items():
            found.setdefault(attribute.role, {})[attribute.name] = column
        for role in self.date_roles:  # the view leaves the date out where the fact's own column has its name
            join = self.joins[role]
            if join.parent == FACT and self.types[join.link.columns[0]] == "DATE":
                found[role].setdefault(DATE, join.link.columns[0])
        return found

    def _origin(self, column: str) -> WideColumn:
        attribute = self.attributes.get(column)
        return WideColumn(column, attribute.role, attribute.name) if attribute else WideColumn(column, FACT, column)
