"""Finds the rows that are not to be loaded: flawed ones, totals and repeats."""

from collections.abc import Sequence

from warehouse.engine.render import Name, compose, render
from warehouse.engine.session import Session
from warehouse.project.sources import Column


def may_hold_totals(db: Session, rows: Name) -> bool:
    return bool(db.value(compose("select 1 from {} where _total is not null limit 1", rows)))


class Sieve:
    """Lists rows in `aside` with a cause for each. They stay in `rows` until `finish`, so their order holds.

    Rows with the cause `repeat` are collapsed, those with `total` are no data, and the rest are rejects.
    """

    def __init__(self, db: Session, rows: Name, row: Name) -> None:
        self.db = db
        self.rows = rows
        self.row = row
        self.aside = db.step("aside", render("intake/flawed", rows=rows, row=row))

    def set_aside(self, template: str, **values: object) -> int:
        """Adds the rows that sql/intake/TEMPLATE.sql selects."""
        query = render(f"intake/{template}", rows=self.rows, row=self.row, aside=self.aside, **values)
        return self.db.run(compose("insert into {}\n{}", self.aside, query))

    def totals(self, columns: dict[str, Column]) -> None:
        if may_hold_totals(self.db, self.rows):
            read = {name: column for name, column in columns.items() if column.sql is None}
            numbers = [name for name, column in read.items() if column.is_number]
            if self.set_aside("totals", numbers=numbers, others=[name for name in read if name not in numbers]):
                self.db.run(render("intake/forgive_totals", aside=self.aside))
            self.db.run(render("intake/unmark_totals", rows=self.rows, row=self.row, aside=self.aside))

    def repeats(self, key: Sequence[str], columns: Sequence[str]) -> None:
        """Collapses rows that are alike in `columns`, and rejects those that are alike only in `key`."""
        self.set_aside("repeats", key=key, columns=columns)

    def finish(self, *working: str) -> None:
        """Deletes the rows that were set aside, and the columns that only served to find them."""
        if self.db.count(self.aside):
            self.db.run(
                compose("delete from {} where {} in (select position from {})", self.rows, self.row, self.aside)
            )
        for name in ("_flaw", "_total", *working, *(["_row"] if self.row.last == "_row" else [])):
            self.db.run(compose("alter table {} drop column {}", self.rows, Name(name)))
        self.db.drop(self.aside)
