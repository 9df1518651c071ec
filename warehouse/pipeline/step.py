"""A step builds one table, with whatever belongs to it. `Run` is what the steps of one build share."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Literal

from warehouse.engine.progress import Progress
from warehouse.engine.render import Name, Sql, compose, names
from warehouse.engine.session import Session
from warehouse.mining.method import Macro
from warehouse.pipeline.disk import Disk
from warehouse.pipeline.meta import Load, Record
from warehouse.pipeline.summary import Loaded, Request
from warehouse.project.declaration import Origin
from warehouse.project.project import Project, folded

CORE = "core"  # the unit of the star and of the marts that read it; an independent mart is a unit of its own
SHARED = ""  # the unit of what all the others may use

ObjectKind = Literal["table", "view", "macro", "macro table"]


@dataclass(frozen=True)
class Change:
    """How a step's table changed in this run. By default, in any way at all."""

    rebuilt: bool = True
    added: frozenset[int] = frozenset()  # files whose rows are new
    touched: frozenset[int] = frozenset()  # earlier files that have lost or regained rows
    pending: Name | None = None  # of a source that is stored in its fact: the rows to insert there
    moved: Name | None = None  # of a dimension: the surrogate keys whose facts need another look

    @property
    def only_grew(self) -> bool:
        return not self.rebuilt and not self.touched


@dataclass(eq=False)
class Step:
    kind: ClassVar[str]
    writes: ClassVar[bool] = True

    name: Name
    unit: str
    origin: Origin
    inputs: list[Name]  # the names of the steps that it reads

    @property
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
        return run.db.count(self.name)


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
        entry, own = [kind, *name.parts], self.records[step.key].outputs
        if entry in own:
            return
        if other := next(
            (each for each in self.records.values() if _has(each, name) and each.outputs is not own), None
        ):
            raise step.origin.error(f"{name} is taken: {other.name} builds it.")
        earlier = self.earlier(step)
        if not (earlier and _has(earlier, name)):
            if kind in ("table", "view") and self.db.exists(name):
                raise step.origin.error(f"the file has a {name} that no run built. Rename or drop that one first.")
            if not own or own[-1][1] != name.parts[0]:
                self.db.run(compose("create schema if not exists {}", Name(name.parts[0])))
        own.append(entry)

    def store(self, step: Step, name: Name, query: Sql, kind: Literal["table", "view"] = "table") -> None:
        self.claim(step, name, kind)
        self.db.run(compose("create or replace {} {} as\n{}", Sql(kind), name, query))

    def store_macro(self, step: Step, name: Name, macro: Macro) -> None:
        self.claim(step, name, "macro table" if macro.returns_table else "macro")
        definition = compose(
            "({}) as table\n{}" if macro.returns_table else "({}) as (\n{}\n)", names(macro.parameters), macro.body
        )
        self.db.run(compose("create or replace macro {}{}", name, definition))
        # The file gives a macro back with its lambdas in a syntax that DuckDB 2 no longer reads.
        self.memory(step.name).setdefault("macros", {})[name.last] = definition.text

    def drop_unclaimed(self, earlier: Record) -> None:
        for kind, *parts in earlier.outputs:
            if not any(_has(record, Name(*parts)) for record in self.records.values()):
                self.db.run(compose("drop {} if exists {}", Sql(kind), Name(*parts)))


def _has(record: Record, name: Name) -> bool:
    wanted = folded(name)
    return any(".".join(parts).lower() == wanted for _, *parts in record.outputs)
