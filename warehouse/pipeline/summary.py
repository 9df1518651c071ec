"""What a run is asked to do, and what it did."""

import datetime as dt
from dataclasses import dataclass, field
from typing import Any, Literal

from warehouse.errors import UsageError, WarehouseError


class MistakenRequest(UsageError):
    """A request that names the wrong thing. It is no failed run, so it is not logged, and raises no alarm."""


@dataclass(frozen=True)
class Request:
    select: tuple[str, ...] = ()
    full_refresh: bool = False
    unreadable: Literal["keep", "drop"] | None = None  # for rows whose files cannot be read again
    dry_run: bool = False
    wait: float = 0
    unload: str | None = None
    reload: str | None = None  # a file that was unloaded

    @property
    def is_plain(self) -> bool:
        """Whether it asks only to bring everything up to date."""
        return self == Request(wait=self.wait)


@dataclass
class Built:
    """One step of a run, or of a dry run's plan."""

    name: str
    kind: str
    reason: str
    rows: int | None = None
    seconds: float | None = None


@dataclass
class Loaded:
    """One file that a run read."""

    source: str
    file: str
    read: int
    loaded: int
    collapsed: int
    rejected: int


@dataclass
class Summary:
    started_at: dt.datetime = field(default_factory=lambda: dt.datetime.now(dt.UTC))
    seconds: float = 0
    dry_run: bool = False
    run_id: int | None = None  # set if a new file was published
    steps: list[Built] = field(default_factory=list)
    files: list[Loaded] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    errors: list[WarehouseError] = field(default_factory=list)

    @property
    def published(self) -> bool:
        return self.run_id is not None

    @property
    def status(self) -> str:
        if self.errors:
            return "partly published" if self.published else "failed"
        return "planned" if self.dry_run else "published" if self.published else "unchanged"

    def as_dict(self) -> dict[str, Any]:
        rejects = [reject for error in self.errors for reject in getattr(error, "rejects", [])]
        return {
            "status": self.status,
            "run_id": self.run_id,
            "started_at": self.started_at.isoformat(timespec="seconds"),
            "seconds": self.seconds,
            "steps": [dict(vars(step)) for step in self.steps],
            "files": [dict(vars(file)) for file in self.files],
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
