"""Earlier versions of the warehouse, kept for `rollback`. Each is a hard link to a file that was once published."""

import os
import re
import stat
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from warehouse.engine.locking import beside
from warehouse.engine.permissions import restrict_like
from warehouse.errors import DataError


@dataclass(frozen=True)
class Version:
    run_id: int
    path: Path
    is_pinned: bool  # a rollback left it with data that is nowhere else, so no run removes it


class Versions:
    def __init__(self, database: Path) -> None:
        self.database = database
        self.folder = beside(database, "versions")

    def kept(self) -> list[Version]:
        """Oldest first."""
        found = []
        with suppress(OSError):
            for path in self.folder.iterdir():
                if name := re.fullmatch(r"run-(\d+)(-pinned)?\.duckdb", path.name):
                    found.append(Version(int(name[1]), path, bool(name[2])))
        return sorted(found, key=lambda version: version.run_id)

    @property
    def last_run_id(self) -> int:
        return max((version.run_id for version in self.kept()), default=0)

    def place_for(self, run_id: int, *, is_pinned: bool = False) -> Path:
        if not self.folder.exists():
            self._make_folder()
        if not os.access(self.folder, os.W_OK | os.X_OK):
            raise DataError(
                f"Cannot keep the published version in {self.folder}: it is no folder that this user can write. "
                "Correct that, or set `keep_versions: 0`."
            )
        return self.folder / f"run-{run_id}{'-pinned' if is_pinned else ''}.duckdb"

    def prune(self, count: int, ancestors: Collection[int], must_pin: Callable[[Path], bool]) -> None:
        """Keeps the latest, and before any that a rollback has left, those that the published file was built on."""
        unpinned = [version for version in self.kept() if not version.is_pinned]
        for version in sorted(unpinned, key=lambda each: (each.run_id in ancestors, each.run_id), reverse=True)[count:]:
            if version.run_id not in ancestors and must_pin(version.path):
                version.path.replace(self.place_for(version.run_id, is_pinned=True))
            else:
                version.path.unlink(missing_ok=True)

    def restrict(self) -> None:
        for version in self.kept():
            with suppress(PermissionError):  # the folder keeps out all but those who can replace the warehouse
                restrict_like(self.database, version.path)

    def _make_folder(self) -> None:
        """It is closed to all but those who run the project, so that restricting the warehouse takes effect at once."""
        parent = self.database.parent.stat()
        self.folder.mkdir(mode=0o700)
        with suppress(PermissionError, AttributeError):
            os.chown(self.folder, parent.st_uid if os.geteuid() == 0 else -1, parent.st_gid)
            self.folder.chmod(0o2770 if parent.st_mode & stat.S_IWGRP else 0o700)
