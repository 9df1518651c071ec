"""The interface of a step, and what the planner and the executor hand to one.

A step builds one table, with whatever belongs to it. It reads the records of other steps, and returns its own.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic

from warehouse.engine.progress import Progress
from warehouse.engine.render import Name
from warehouse.engine.session import Session
from warehouse.pipeline.cache import Cache
from warehouse.pipeline.erasure.scrub import Erasing
from warehouse.pipeline.files import open_for_writing
from warehouse.pipeline.functions import Functions
from warehouse.pipeline.loads.identity import Arrival
from warehouse.pipeline.loads.plan import LoadPlan
from warehouse.pipeline.outputs import StepOutputs
from warehouse.pipeline.request import Request
from warehouse.pipeline.summary import CheckOutcome
from warehouse.project.declaration import Origin
from warehouse.project.project import Project, folded
from warehouse.state.loads import Load, source_label
from warehouse.state.records import AnyRecord, D, Kind, Record, Records, S
from warehouse.state.store import State

CORE = "core"  # the unit of the star and of the marts that read it; an independent mart is a unit of its own
SHARED = ""  # the unit of what all the others may use


@dataclass(frozen=True)
class PlanContext:
    db: Session  # on the published file, read-only
    project: Project
    request: Request
    state: State
    cache: Cache
    functions: Functions
    arrival: Arrival
    build_dir: Path | None  # a dry run has none
    droppable: Collection[str]  # the steps that `--unreadable drop` applies to
    growing: Collection[str]  # files that were seen to change during this run
    erasing: Erasing = field(default_factory=Erasing)

    @cached_property
    def open_for_writing(self) -> set[str]:
        return open_for_writing()


@dataclass(frozen=True)
class Assessment:
    """What a step says of itself when a run is planned."""

    stale_reason: str | None = None  # a reason of its own to be built, beside its definition and its inputs
    is_volatile: bool = False  # whether it may become stale although no file changes
    loads: LoadPlan | None = None
    notes: Sequence[str] = ()
    must_wait: bool = False  # whether its unit cannot be built yet, which is no failure


@dataclass(frozen=True)
class Change:
    """How a step's table changed in this run. By default, in any way at all."""

    rebuilt: bool = True
    added: frozenset[int] = frozenset()  # loads whose rows are new
    touched: frozenset[int] = frozenset()  # earlier loads that have lost or regained rows
    altered: frozenset[str] = frozenset()  # columns that have other values in earlier rows; a fact's wide ones
    pending: Name | None = None  # of a source that is stored in its fact: the rows to insert there
    moved: Name | None = None  # of a dimension: the surrogate keys whose facts need another look

    @property
    def only_grew(self) -> bool:
        return not (self.rebuilt or self.touched or self.altered)


@dataclass(frozen=True)
class Published:
    """The file that the draft was copied from. It shows how things were, whatever earlier steps have done since."""

    path: Path
    state: State

    def attach(self, db: Session) -> str:
        """Its name in SQL."""
        db.attach_beside(self.path, Name("_published"))
        return "_published"

    def table(self, db: Session, name: Name) -> Name:
        return Name(self.attach(db), *name.parts)


@dataclass(frozen=True)
class BuildContext(Generic[D, S]):
    db: Session  # on the draft
    project: Project
    request: Request
    progress: Progress
    functions: Functions
    arrival: Arrival
    published: Published
    records: Records  # of all steps, as they stand now
    loads: Mapping[str, Sequence[Load]]  # of each source, as they stand now
    definition: D
    previous: Record[D, S] | None  # the step's own record, under its old name if it was renamed
    is_redefined: bool  # whether it is new, renamed, defined otherwise or refreshed in full
    may_drop: bool  # whether `--unreadable drop` applies to it
    changes: Mapping[str, Change]  # of the inputs that have changed since it was last built, by their keys
    load_plan: LoadPlan | None
    erasing: Erasing
    outputs: StepOutputs
    notes: list[str]
    on_publish: ExitStack  # unwinds once the warehouse is published, or with the error that prevented it

    @property
    def starts_over(self) -> bool:
        """Whether it was told to be built from the files alone, and lose what they no longer hold."""
        return self.request.full_refresh and self.may_drop

    def change_of(self, name: Name) -> Change | None:
        return self.changes.get(folded(name))

    def loads_of(self, source: Name) -> Sequence[Load]:
        return self.loads.get(source_label(source), ())


@dataclass(frozen=True)
class Built(Generic[S]):
    """What a step returns."""

    state: S
    change: Change | None = field(default_factory=Change)  # None if its tables turned out as they were
    rows: int | None = None  # if it knows them without counting
    loads: Sequence[Load] | None = None  # of a source: all that it has now
    rejects: Sequence[Sequence[object]] = ()  # of the loads that it has read
    check: CheckOutcome | None = None
    warning: str | None = None
    failure: str | None = None  # why it failed, if it has kept its previous result
    dated_by_run: bool = False  # whether it has versions whose dates no file holds, and may have gained some
    revised_history: bool = False  # whether it took a withdrawn load out of its snapshots
    released: Mapping[int, int] = field(default_factory=dict)  # by load: the rows that it was asked to delete
    compacts: bool = False  # whether the file should be written anew, without its free blocks


@dataclass(frozen=True, eq=False)
class Step(Generic[D, S]):
    kind: ClassVar[Kind[Any, Any]]
    writes: ClassVar[bool] = True
    holds_data: ClassVar[bool] = False  # whether it helps to store what files brought, so that loss could come of it
    is_export: ClassVar[bool] = False  # whether it copies from the finished draft, and so comes last

    name: Name
    unit: str
    origin: Origin
    inputs: list[Name]  # the names of the steps that it reads

    @cached_property
    def key(self) -> str:
        return folded(self.name)

    def definition(self, project: Project) -> D:
        """All that it is built from, beside its inputs."""
        raise NotImplementedError

    def resemblance(self, record: Record[D, S], project: Project, state: State) -> int:
        """Above 0 if a step that is no longer declared is this one under an old name. The highest is taken."""
        return 0

    def assess(self, context: PlanContext, previous: Record[D, S] | None) -> Assessment:
        return Assessment()

    def is_scrubbed(self, context: PlanContext) -> bool:
        """Whether it keeps rows of its own that an erasure may have to change."""
        return False

    def build(self, context: BuildContext[D, S]) -> Built[S]:
        raise NotImplementedError

    @property
    def has_table(self) -> bool:
        """Whether there is a table of its name."""
        return True


AnyStep = Step[Any, Any]


def upstream(records: Records, inputs: Iterable[str], through: Collection[str] | None = None) -> list[AnyRecord]:
    """The records of some steps, and of all that those read. `through` limits the search to some kinds."""
    found: dict[str, AnyRecord] = {}
    todo = list(inputs)
    for key in todo:  # which grows meanwhile
        if key not in found and (record := records.get(key)) and (through is None or record.kind in through):
            found[key] = record
            todo += record.inputs
    return list(found.values())
