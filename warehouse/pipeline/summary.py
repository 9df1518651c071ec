"""What a run did."""

import datetime as dt
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from warehouse.errors import DataError, WarehouseError

if TYPE_CHECKING:
    from warehouse.state.loads import Load


@dataclass(frozen=True)
class StepSummary:
    """One step of a run, or of a plan."""

    name: str
    kind: str
    reason: str
    rows: int | None = None
    seconds: float | None = None


@dataclass(frozen=True)
class FileSummary:
    """One file that a run read."""

    source: str
    file: str
    read: int
    loaded: int
    collapsed: int
    rejected: int
    sha256: str | None = None

    @classmethod
    def of(cls, load: "Load") -> "FileSummary":
        counts = load.rows_read, load.rows_loaded, load.rows_collapsed, load.rows_rejected
        return cls(load.source, load.path, *counts, load.sha256)


@dataclass(frozen=True)
class RemovedFile:
    """One load whose rows a run took out."""

    source: str
    file: str
    sha256: str
    is_unloaded: bool


@dataclass(frozen=True)
class Erased:
    """One place from which an erasure takes something."""

    place: str
    rows: int | None
    what: str


@dataclass(frozen=True)
class CheckOutcome:
    name: str
    status: Literal["passed", "warning", "failed", "unknown"]
    message: str | None = None


class CheckFailed(DataError):
    def __init__(self, message: str, outcome: CheckOutcome) -> None:
        super().__init__(message)
        self.outcome = outcome


@dataclass
class Summary:
    started_at: dt.datetime = field(default_factory=lambda: dt.datetime.now(dt.UTC))
    seconds: float = 0
    dry_run: bool = False
    run_id: int | None = None  # set if a new file was published
    previous_run_id: int | None = None  # the run whose file it started from
    restored_run_id: int | None = None  # set by a rollback, whose `steps` are the plan of the next run
    steps: list[StepSummary] = field(default_factory=list)
    files: list[FileSummary] = field(default_factory=list)
    removed_files: list[RemovedFile] = field(default_factory=list)
    histories: list[str] = field(default_factory=list)  # dimensions that gained versions dated by this run
    erased: list[Erased] = field(default_factory=list)
    out_of_reach: list[str] = field(default_factory=list)  # of an erasure
    checks: list[CheckOutcome] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    errors: list[WarehouseError] = field(default_factory=list)

    @property
    def published(self) -> bool:
        return self.run_id is not None

    @property
    def status(self) -> str:
        if self.restored_run_id:
            return "rolled back"
        if self.errors:
            return "partly published" if self.published else "failed"
        return "planned" if self.dry_run else "published" if self.published else "unchanged"

    def as_dict(self) -> dict[str, Any]:
        rejects = [reject for error in self.errors for reject in getattr(error, "rejects", [])]
        failed_checks = [error.outcome for error in self.errors if isinstance(error, CheckFailed)]
        return {
            "status": self.status,
            "run_id": self.run_id,
            "previous_run_id": self.previous_run_id,
            "restored_run_id": self.restored_run_id,
            "started_at": self.started_at.isoformat(timespec="seconds"),
            "seconds": self.seconds,
            "steps": [asdict(step) for step in self.steps],
            "files": [asdict(file) for file in self.files],
            "removed_files": [asdict(file) for file in self.removed_files],
            "histories": self.histories,
            **({"erased": [*map(asdict, self.erased)], "out_of_reach": self.out_of_reach} if self.erased else {}),
            "checks": [asdict(check) for check in (*self.checks, *failed_checks)],
            "notes": self.notes,
            "errors": [str(error) for error in self.errors],
            "rejected": len(rejects),
            "rejects": [reject._asdict() for reject in rejects[:1000]],
        }

    def raise_errors(self) -> None:
        if self.errors[1:]:
            gravest = max(self.errors, key=lambda error: error.exit_status)
            combined = WarehouseError("\n\n".join(map(str, self.errors)))
            combined.exit_status = gravest.exit_status
            raise combined from gravest
        if self.errors:
            raise self.errors[0]
