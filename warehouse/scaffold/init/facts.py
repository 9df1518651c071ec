"""A fact while it is being drafted."""

from dataclasses import dataclass, field

from warehouse.engine.names import free_name
from warehouse.engine.render import Name, Sql, compose
from warehouse.engine.session import Session
from warehouse.project.star import DATE
from warehouse.scaffold.init import words
from warehouse.scaffold.init.dimensions import Role, role_entry
from warehouse.scaffold.init.draft import Draft, Entry
from warehouse.scaffold.init.identifiers import quote_if_needed
from warehouse.scaffold.init.tables import Table
from warehouse.star.wide import prefixed


@dataclass
class Fact:
    name: str
    table: Table
    from_: str
    time: str | None
    roles: dict[str, Role]
    basket: str | None = None  # the order or receipt that several rows belong to
    basket_scope: list[str] = field(default_factory=list)  # what tells baskets of one number apart
    reuse_shown_by: list[str] = field(default_factory=list)  # the columns in which lines of one number differ
    grain: list[str] = field(default_factory=list)
    omit: list[str] = field(default_factory=list)
    measures: Entry = field(default_factory=Entry)
    quantity: str | None = None
    amount: str | None = None
    origins: dict[str, tuple[Table, str]] = field(default_factory=dict)  # where each of its columns comes from
    repeated: list[str] = field(default_factory=list)  # the numbers that all lines of an order have the same
    repeated_within: list[str] = field(default_factory=list)  # the part of `basket_scope` that it takes to see that
    checks: Entry = field(default_factory=Entry)  # what the draft relies on, and later files may break
    is_of_baskets: bool = False  # whether it has a row for each basket of a table of lines
    comment: str = ""

    def roles_like(self, kind: words.NamePattern) -> list[Role]:
        """Its references to dimensions of one kind, such as customers."""
        return [role for name, role in self.roles.items() if name in kind and role.dimension]

    def outlets(self) -> list[str]:
        """The columns of its table that name a store or a till, whether or not they have a dimension."""
        referring = {role.column for role in self.roles_like(words.OUTLET)}
        return [
            name
            for name, each in self.table.profiles.items()
            if name in referring or (words.is_outlet(name) and each.can_be_key and name not in self.omit)
        ]

    def in_source(self, column: str) -> Name | Sql:
        """A column of its table, or the wide view's `date`, as an expression over the table's rows."""
        return compose("cast({} as date)", Name(self.table.time or DATE)) if column == DATE else Name(column)

    def has_no_nulls(self, column: str) -> bool:
        """Of a column that `in_source` takes."""
        return self.table.has_no_nulls((self.table.time or DATE) if column == DATE else column)

    def column_in_view(self, role: str, attribute: str) -> str:
        name = prefixed(role, attribute)
        return f"dim_{name}" if name in self.origins else name

    def view(self, db: Session) -> Sql:
        return compose("core.{}", quote_if_needed(db, self.name))

    def add_to(self, db: Session, draft: Draft) -> None:
        entry = Entry({"from": self.from_, "grain": self.grain, "time": self.time})
        entry.settings |= {"dimensions": role_entry(self.roles), "measures": self.measures, "omit": self.omit}
        draft.facts.set(self.name, entry, self.comment)
        for subject, assertion in self.checks.settings.items():
            check = assertion if "sql" in assertion else {"from": self.view(db).text, **assertion}
            name = free_name(f"{self.name}_{subject}", draft.checks.settings)
            draft.checks.set(name, Entry(check), self.checks.comments[subject])
