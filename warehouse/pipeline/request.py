"""What a run is asked to do."""

from dataclasses import dataclass
from typing import Literal

from warehouse.errors import UsageError


class MistakenRequest(UsageError):
    """A request that names the wrong thing. It is no failed run, so it is not logged, and raises no alarm."""


@dataclass(frozen=True)
class Erase:
    dimension: str
    keys: tuple[str | tuple[str, ...], ...]  # the parts of one are a tuple, or text with commas between
    may_change_totals: bool = False


@dataclass(frozen=True)
class Request:
    select: tuple[str, ...] = ()
    full_refresh: bool = False
    unreadable: Literal["keep", "drop"] | None = None  # for rows whose files cannot be read again
    drop_columns: tuple[str, ...] = ()  # each SOURCE.COLUMN, whose values may go although their files are gone
    dry_run: bool = False
    wait: float = 0
    unload: str | None = None
    undo_unload: str | None = None
    erase: Erase | None = None

    @property
    def only_removes(self) -> bool:
        """Whether it leaves new and changed files for the next run."""
        return bool(self.unload or self.erase)

    @property
    def is_plain(self) -> bool:
        """Whether it asks only to bring everything up to date."""
        return self == Request(wait=self.wait)


@dataclass(frozen=True)
class Rollback:
    to: int | None = None  # a run; by default the one before the published one
    wait: float = 0
