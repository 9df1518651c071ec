"""The user's tables, and what is known of their columns."""

from dataclasses import dataclass, field
from typing import Any

from warehouse.engine.render import Name, compose, names, render
from warehouse.engine.session import Session
from warehouse.project.sources import Column
from warehouse.scaffold.init import words
from warehouse.scaffold.init.draft import Entry

MAX_ROWS_FOR_EXACT_COUNT = 20_000  # rows; in a larger table, distinct values are estimated


@dataclass(frozen=True)
class Profile:
    """One column, over all rows."""

    name: str
    column: Column
    non_null: int  # non-null values
    distinct: int  # may be an estimate: good for finding candidates, not for proving a key
    minimum: Any
    maximum: Any

    @property
    def can_be_key(self) -> bool:
        return self.non_null > 0 and self.column.type in ("text", "integer")

    @property
    def is_identifier(self) -> bool:
        return self.can_be_key and words.is_identifier(self.name)

    @property
    def is_number(self) -> bool:
        """Whether it can be a measure: a number that is not a code, a row number or part of a date."""
        is_position = self.column.type == "integer" and (self.name in words.ROW_NUMBER or self.is_line_number)
        is_code = words.is_identifier(self.name) or self.name in words.NOT_A_MEASURE or is_position
        return self.column.is_number and self.non_null > 0 and not is_code

    @property
    def is_line_number(self) -> bool:
        return words.last_word(words.stem(self.name)) in words.LINE_NUMBER

    @property
    def is_calendar_date(self) -> bool:
        """Whether it holds dates, and no placeholder such as 9999-12-31."""
        return self.column.is_dated and self.non_null > 0 and "1700" <= self.minimum <= self.maximum < "2200"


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
    key_repeats: int = 0  # how many of its values occur in several rows of one file
    references: dict[str, Reference] = field(default_factory=dict)

    @property
    def noun(self) -> str:
        return words.singular(self.name)

    @property
    def is_event(self) -> bool:
        """Whether its name is that of transactions, such as orders or order_lines."""
        last = words.last_word(self.name)
        return last in words.EVENT or (last in words.ORDER_PART and (self.name in words.EVENT or "line" in self.name))

    @property
    def is_entity(self) -> bool:
        return words.last_word(self.name) in words.ENTITY and not self.is_event

    @property
    def numbers(self) -> list[Profile]:
        linked = {self.key, *self.references}
        return [each for each in self.profiles.values() if each.is_number and each.name not in linked]

    @property
    def time(self) -> str | None:
        """The column that is most likely the event time of a row."""
        dates = [each for each in self.profiles.values() if each.is_calendar_date]
        best = min(dates, key=lambda each: (each.name in words.SECONDARY_DATE, -each.non_null), default=None)
        return best.name if best else None

    def has_no_nulls(self, column: str) -> bool:
        return self.profiles[column].non_null == self.count

    def repeats(self, db: Session, columns: list[str], *, per_file: bool = False) -> int:
        """How many values of these columns occur in rows that differ, or twice in one file."""
        key = [*columns, *(["_file"] if per_file else [])]
        if db.value(compose("select count(distinct hash({})) from {}", names(key), self.rows)) == self.count:
            return 0
        return int(db.value(render("scaffold/duplicate_keys", rows=self.rows, key=key, columns=list(self.profiles))))


def profile(db: Session, rows: Name, columns: dict[str, Column]) -> dict[str, Profile]:
    query = render("scaffold/profile", rows=rows, columns=columns, exact=db.count(rows) <= MAX_ROWS_FOR_EXACT_COUNT)
    found = db.rows(query)[0]
    return {name: Profile(name, column, *each) for (name, column), each in zip(columns.items(), found, strict=True)}
