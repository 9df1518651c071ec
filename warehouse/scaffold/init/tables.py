"""The user's tables, and what is known of their columns."""

from dataclasses import dataclass, field
from typing import Any

from warehouse.engine.render import Name, compose, names, render
from warehouse.engine.session import Session
from warehouse.project.sources import Column
from warehouse.scaffold.init import words
from warehouse.scaffold.init.draft import Entry

EXACT_UP_TO = 20_000  # rows; in a larger table, distinct values are estimated


@dataclass(frozen=True)
class Profile:
    """One column, over all rows."""

    name: str
    column: Column
    filled: int  # rows in which it is not NULL
    distinct: int  # perhaps an estimate, so it may propose but never prove
    least: Any
    greatest: Any

    @property
    def can_identify(self) -> bool:
        return self.filled > 0 and self.column.type in ("text", "integer")

    @property
    def is_identifier(self) -> bool:
        return self.can_identify and words.is_identifier(self.name)

    @property
    def is_number(self) -> bool:
        """Whether it holds amounts of something, and not codes, places or parts of a date."""
        is_position = self.column.type == "integer" and (self.name in words.ROW_NUMBER or self.is_line_number)
        is_code = words.is_identifier(self.name) or self.name in words.NOT_A_MEASURE or is_position
        return self.column.is_number and self.filled > 0 and not is_code

    @property
    def is_line_number(self) -> bool:
        return words.last(words.stem(self.name)) in words.LINE_NUMBER

    @property
    def fits_calendar(self) -> bool:
        """Whether it holds dates, and no stand-in such as 9999-12-31."""
        return self.column.is_dated and self.filled > 0 and "1700" <= self.least <= self.greatest < "2200"


@dataclass(frozen=True)
class Reference:
    """A column whose values are keys of another table."""

    column: str
    parent: "Table"
    missing: int  # how many of its values the parent lacks
    named: bool  # whether the names agree as well as the values


@dataclass(eq=False)
class Table:
    """The rows of one source."""

    name: str
    entry: Entry  # its declaration
    rows: Name
    count: int
    files: int
    profiles: dict[str, Profile]
    is_dated_by_name: bool  # whether each of several files has a date of its own in its name
    key: str | None = None  # the column that others can refer to
    key_repeats: int = 0  # how many of its values one file gives to different rows
    references: dict[str, Reference] = field(default_factory=dict)

    @property
    def noun(self) -> str:
        return words.singular(self.name)

    @property
    def is_event(self) -> bool:
        """Whether it is named as orders or their lines are."""
        last = words.last(self.name)
        return last in words.EVENT or (last in words.PART and (self.name in words.EVENT or "line" in self.name))

    @property
    def is_entity(self) -> bool:
        return words.last(self.name) in words.ENTITY and not self.is_event

    @property
    def numbers(self) -> list[Profile]:
        linked = {self.key, *self.references}
        return [each for each in self.profiles.values() if each.is_number and each.name not in linked]

    @property
    def time(self) -> str | None:
        """The column that most likely dates a row."""
        dates = [each for each in self.profiles.values() if each.fits_calendar]
        best = min(dates, key=lambda each: (each.name in words.SIDE_DATE, -each.filled), default=None)
        return best.name if best else None

    def is_full(self, column: str) -> bool:
        return self.profiles[column].filled == self.count

    def repeats(self, db: Session, columns: list[str], *, per_file: bool = False) -> int:
        """How many values of these columns stand in rows that differ, or in one file twice."""
        key = [*columns, *(["_file"] if per_file else [])]
        if db.value(compose("select count(distinct hash({})) from {}", names(key), self.rows)) == self.count:
            return 0
        return int(db.value(render("scaffold/repeats", rows=self.rows, key=key, columns=list(self.profiles))))


def profile(db: Session, rows: Name, columns: dict[str, Column]) -> dict[str, Profile]:
    query = render("scaffold/profile", rows=rows, columns=columns, exact=db.count(rows) <= EXACT_UP_TO)
    found = db.rows(query)[0]
    return {name: Profile(name, column, *each) for (name, column), each in zip(columns.items(), found, strict=True)}
