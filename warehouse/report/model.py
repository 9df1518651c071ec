"""A mining result to be drawn, whether it is stored in the file or was mined just now."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from warehouse.engine.render import Name, Sql, compose, names
from warehouse.engine.session import Session
from warehouse.mining import registry
from warehouse.mining.method import Job, Result
from warehouse.report import frames
from warehouse.report.blocks import Table


@dataclass(frozen=True)
class Model:
    db: Session
    method: str
    options: Mapping[str, Any]
    main: Name
    sides: Mapping[str, Name]
    source: Callable[[], Name] | None  # gives the input, for pictures that need more than the result
    room: int  # about how many rows one table or chart may bring

    def spelled(self, option: str) -> list[str]:
        """The columns of the main result that an option names."""
        job, value = Job(self.db, self.main, self.db.columns(self.main)), self.options[option]
        return [job.column(option, each) for each in ([value] if isinstance(value, str) else value)]

    def added(self, stem: str) -> str:
        """A column that the method added to its input. It got a number if the input had that name."""
        spelling = re.compile(rf"{re.escape(stem)}(_\d+)?")
        return next(filter(spelling.fullmatch, reversed(self.db.columns(self.main))))

    def without_texts(self, table: Name) -> Name:
        """Leaves out each column that only spells out the list beside it."""
        columns = self.db.columns(table)
        texts = {f"{name}_text" for name, sql_type in columns.items() if sql_type.endswith("[]")}
        kept = names(name for name in columns if name not in texts)
        return self.db.view("listed", compose("select {} from {}", kept, table))

    def side(self, key: str, **settings: Any) -> Table:
        frame = frames.first(self.db, self.without_texts(self.sides[key]), self.room // 4)
        return Table(key.replace("_", " ").capitalize(), frame, **settings)

    def rows(self, title: str = "Rows") -> Table:
        """The main result of a method that gives back its input."""
        return Table(title, frames.sampled(self.db, self.main, self.room // 4).as_input(), folded=True)

    def from_input(self, read: Callable[[Job, Any], Sql]) -> Name | None:
        """Reads the input as the method did: with `where` applied, and the same options."""
        if self.source is None:
            return None
        source = self.source()
        options = registry.method(self.method).options.model_construct(**self.options)
        reader = registry.Method(self.method, lambda job, checked: Result(read(job, checked)))
        return self.db.view("reread", reader(Job(self.db, source, self.db.columns(source)), options).main)
