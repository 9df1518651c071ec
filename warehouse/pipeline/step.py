"""A step builds one table, with whatever belongs to it. `Run` is what the steps of one build share."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal

from warehouse.engine.progress import Progress
from warehouse.engine.render import Name, Sql, compose, names, render
from warehouse.engine.session import Session
from warehouse.mining.method import Macro
from warehouse.pipeline.disk import Disk
from warehouse.pipeline.meta import Load, Record
from warehouse.pipeline.summary import Loaded, Request
from warehouse.project.declaration import Origin
from warehouse.project.project import Project, folded

CORE = "core"  # the unit of the star and of the marts that read it; an independent mart is a unit of its own
SHARED = ""  # the unit of what all the others may use

MOST_REFILLED = 100_000  # rows; deleting more costs more than commenting on a new table

ObjectKind = Literal["table", "view", "macro", "macro table"]


@dataclass(frozen=True)
class Change:
    """How a step's table changed in this run. By default, in any way at all."""

    rebuilt: bool = True
    added: frozenset[int] = frozenset()  # files whose rows are new
    touched: frozenset[int] = frozenset()  # earlier files that have lost or regained rows
    altered: frozenset[str] = frozenset()  # columns that have other values in earlier rows; a fact's wide ones
    pending: Name | None = None  # of a source that is stored in its fact: the rows to insert there
    moved: Name | None = None  # of a dimension: the surrogate keys whose facts need another look

    @property
    def only_grew(self) -> bool:
        return not (self.rebuilt or self.touched or self.altered)


@dataclass(eq=False)
class Step:
    kind: ClassVar[str]
    writes: ClassVar[bool] = True

    name: Name
    unit: str
    origin: Origin
    inputs: list[Name]  # the names of the steps that it reads

    @cached_property
    def key(self) -> str:
        return folded(self.name)

    def declaration(self, project: Project) -> dict[str, Any]:
        """All that it is built from beside its inputs, as JSON. A change here builds it again."""
        return {}

    def is_volatile(self) -> bool:
        """Whether it may have news although no file has changed."""
        return False

    def news(self, run: "Run") -> str | None:
        """A reason of its own to be built again."""
        return None

    def build(self, run: "Run") -> Change | None:
        """Builds its tables. Returns None if they turn out as they were."""
        raise NotImplementedError

    def rows(self, run: "Run") -> int | None:
        return run.counts[self.key] if self.key in run.counts else run.db.count(self.name)


@dataclass
class Run:
    db: Session
    project: Project
    request: Request
    disk: Disk
    progress: Progress
    started_at: dt.datetime  # in UTC
    before: Mapping[str, Record]  # the published file's steps
    loads: list[Load]  # and its loads
    workshop: Path | None  # a folder that goes when the run ends; a dry run has none
    last_file_id: int = 0
    run_id: int = 0
    records: dict[str, Record] = field(default_factory=dict)  # the steps as they stand now
    changes: dict[str, Change] = field(default_factory=dict)
    files: list[Loaded] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    redeclared: bool = False  # whether any step built so far is declared anew
    counts: dict[str, int] = field(default_factory=dict)  # the rows of steps that know them without counting

    def earlier(self, step: Step) -> Record | None:
        """What the published file says of a step."""
        record = self.before.get(step.key)
        return record if record and record.kind == step.kind else None

    def memory(self, name: Name) -> dict[str, Any]:
        return self.records[folded(name)].memory

    def is_redeclared(self, step: Step, *parts: str) -> bool:
        """Whether a step must start afresh. `parts` limits that to some keys of its declaration."""
        earlier, now = self.earlier(step), self.records[step.key].declaration
        if earlier is None or self.request.full_refresh:
            return True
        return any(earlier.declaration.get(part) != now.get(part) for part in parts or {*now, *earlier.declaration})

    def change_of(self, name: Name, reader: Step) -> Change | None:
        """How an input has changed since `reader` was last built."""
        key, earlier = folded(name), self.earlier(reader)
        seen = earlier.inputs.get(key) if earlier else None
        if seen == self.records[key].changed_in_run:
            return None
        in_step = key in self.before and seen == self.before[key].changed_in_run
        change = self.changes.get(key, Change())
        return change if in_step else replace(change, rebuilt=True)

    def new_file_id(self) -> int:
        self.last_file_id += 1
        return self.last_file_id

    def note(self, step: Step, message: str) -> None:
        self.notes.append(f"{step.name}: {message}")

    # A step's outputs. Those that it no longer claims are dropped once it is built.

    def claim(self, step: Step, name: Name, kind: ObjectKind = "table") -> None:
        """Makes an object a step's own. It never takes one that a user or another step made."""
        entry, own, key = [kind, *name.parts], self.records[step.key].outputs, folded(name)
        if entry in own:
            return
        if (owner := self._owner(name)) and owner.outputs is not own:
            raise step.origin.error(f"{name} is taken: {owner.name} builds it.")
        if key not in self._claims and kind in ("table", "view") and key in self._tables:
            raise step.origin.error(f"the file has a {name} that no run built. Rename or drop that one first.")
        if self._claims.get(key) != step.key or not self.earlier(step):
            self.db.run(compose("create schema if not exists {}", Name(name.parts[0])))
        self._claims[key] = step.key
        own.append(entry)

    def store(self, step: Step, name: Name, query: Sql, kind: Literal["table", "view"] = "table") -> int:
        """Returns how many rows it wrote."""
        self.claim(step, name, kind)
        return self.db.run(compose("create or replace {} {} as\n{}", Sql(kind), name, query))

    def refill(self, step: Step, query: Sql, columns: Mapping[str, str]) -> int:
        """Stores a step's own table from a query that has `columns` and does not read that table.

        A small table that has those columns already stays, and so keeps its comments, which cost a statement each.
        """
        self.claim(step, step.name)
        if (
            self._tables.get(step.key)
            and not self.redeclared
            and [*self.db.columns(step.name).items()] == [*columns.items()]
        ):
            return self.db.run(compose("truncate {0}; insert into {0} from (\n{1}\n)", step.name, query))
        return self.store(step, step.name, query)

    def store_macro(self, step: Step, name: Name, macro: Macro) -> None:
        self.claim(step, name, "macro table" if macro.returns_table else "macro")
        definition = compose(
            "({}) as table\n{}" if macro.returns_table else "({}) as (\n{}\n)", names(macro.parameters), macro.body
        )
        self.db.run(compose("create or replace macro {}{}", name, definition))
        # The file gives a macro back with its lambdas in a syntax that DuckDB 2 no longer reads.
        self.memory(step.name).setdefault("macros", {})[name.last] = definition.text
        self.memory(step.name).setdefault("parameters", {})[name.last] = list(macro.parameters)

    def drop_unclaimed(self, earlier: Record) -> None:
        for kind, *parts in earlier.outputs:
            if not self._owner(Name(*parts)):
                self.db.run(compose("drop {} if exists {}", Sql(kind), Name(*parts)))

    def _owner(self, name: Name) -> Record | None:
        record = self.records.get(self._claims.get(folded(name), ""))
        return record if record and folded(name) in _outputs(record) else None

    @cached_property
    def _claims(self) -> dict[str, str]:
        """The step that last claimed each object."""
        return {output: key for key, record in self.before.items() for output in _outputs(record)}

    @cached_property
    def _tables(self) -> dict[str, bool]:
        """The file's tables and views when first asked for, and whether each is worth refilling."""
        rows = self.db.rows(render("pipeline/tables", most_rows=MOST_REFILLED))
        return {folded(Name(schema, table)): is_light for schema, table, is_light in rows}


def _outputs(record: Record) -> list[str]:
    return [folded(Name(*parts)) for _, *parts in record.outputs]
