"""References from a table to dimensions: natural keys become surrogate keys."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field

from warehouse.engine.render import Name, Sql, render
from warehouse.engine.session import Session
from warehouse.errors import OptionError
from warehouse.project.project import Project, dimension_table
from warehouse.project.star import DATE, Referrer

BEGINNING = dt.datetime(1, 1, 1)  # a first version's valid_from


@dataclass(frozen=True)
class Link:
    """One role in which a table refers to a dimension."""

    role: str
    columns: list[str]  # of the table that refers
    dimension: str
    key: list[str]  # the dimension's natural key
    history: bool = False
    own_roles: list[str] = field(default_factory=list)  # those in which the dimension refers to others

    @property
    def is_date(self) -> bool:
        return self.dimension == DATE

    @property
    def table(self) -> Name:
        return dimension_table(self.dimension)

    @property
    def surrogate(self) -> str:
        return f"{self.dimension}_key"

    @property
    def role_key(self) -> str:
        return f"{self.role}_key"


def links_of(project: Project, referrer: Referrer) -> list[Link]:
    return [link_to(project, name, role, columns) for role, (name, columns) in referrer.roles.items()]


def link_to(project: Project, name: str, role: str, columns: list[str]) -> Link:
    if dimension := project.dimensions.get(name):
        return Link(role, columns, name, dimension.key, bool(dimension.history), list(dimension.roles))
    return Link(role, columns, DATE, [DATE])


def can_join(one_type: str, other_type: str) -> bool:
    """A join across types would match 007 with 7, or fail on the first odd key."""
    return one_type == other_type or all(each.endswith(("INT", "INTEGER")) for each in (one_type, other_type))


def keyed(db: Session, rows: Name, links: list[Link], kept: list[str], time: str | None = None) -> Sql:
    """`rows` with a surrogate key for each link. Members that are not there yet are inferred first."""
    types = db.columns(rows)
    for link in links:
        _check_types(db, link, types)
        if not link.is_date:
            db.run(render("star/infer_members", link=link, rows=rows, beginning=BEGINNING))
    return render("star/keyed", rows=rows, links=links, kept=kept, time=time)


def _check_types(db: Session, link: Link, types: Mapping[str, str]) -> None:
    key_types = {DATE: "DATE"} if link.is_date else db.columns(link.table)
    for column, key in zip(link.columns, link.key, strict=True):
        ours, theirs = types[column], key_types[key]
        if not (can_join(ours, theirs) or (link.is_date and ours.startswith("TIMESTAMP"))):
            raise OptionError(
                "time" if link.role == DATE else ("dimensions", link.role),
                f'column "{column}" is {ours}, but the key of {link.table} is {theirs}. Give them the same type.',
            )
