"""What a run saw on disk, kept in the project's .warehouse folder.

It spares hashing files that have not been touched, and lets a run with nothing new end before it
has imported DuckDB. It is only a cache: without it, a run takes the long way to the same result.
"""

import glob
import json
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import warehouse

if TYPE_CHECKING:
    from concurrent.futures import Future

DECLARATIONS = ["warehouse.yml"] + [f"{at}/*.{kind}" for at in ("etl", "marts/*") for kind in ("yml", "yaml", "sql")]

Stat = list[int]  # size, mtime, ctime, inode


def stat_of(path: Path | str) -> Stat:
    stat = os.stat(path)  # noqa: PTH116
    return [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino]


def matching(directory: Path, pattern: str) -> dict[str, Stat]:
    """The files that a pattern matches, whatever the letter case of their names."""
    pattern = Path(os.path.expanduser(pattern)).as_posix()  # noqa: PTH111
    if (directory / pattern).is_file():
        labels = [pattern]
    else:
        folder, name = os.path.split(pattern)
        any_case = re.sub(r"\[[^]]*]|([A-Za-z])", lambda m: f"[{m[0]}{m[0].swapcase()}]" if m[1] else m[0], name)
        labels = glob.glob(os.path.join(folder, any_case), root_dir=directory, recursive=True)  # noqa: PTH118, PTH207
    found = {}
    for label in sorted(labels):  # as text, since making thousands of paths costs more than looking them up
        path = os.path.join(directory, label)  # noqa: PTH118
        if os.path.isfile(path) and not os.path.basename(label).startswith("~$"):  # noqa: PTH113, PTH119
            found[label.replace(os.sep, "/")] = stat_of(path)
    return found


def _is_free_of_writers(database: Path) -> bool:
    try:
        with database.open("rb") as file:  # on Windows, a writer makes this fail
            if sys.platform != "win32":
                import fcntl

                fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


class Disk:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._folder = directory / ".warehouse"
        self._began = time.time_ns()
        self._seen: dict[str, dict[str, Stat]] = {}
        self._coming: dict[str, Future[str]] = {}
        self._last = self.recall("seen")
        self._hashes: dict[str, list[Any]] = self._last.get("hashes", {})  # each file's stat and digest
        for pattern in DECLARATIONS:
            self.files(pattern)

    def files(self, pattern: str) -> dict[str, Stat]:
        """What a pattern matched when this run first asked."""
        if pattern not in self._seen:
            self._seen[pattern] = matching(self.directory, pattern)
        return self._seen[pattern]

    @contextmanager
    def hashing(self, patterns: Iterable[str]) -> Iterator[None]:
        """Hashes the files that some patterns match, in the background."""
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(2)
        stats = {label: stat for pattern in patterns for label, stat in self.files(pattern).items()}
        self._coming = {
            label: pool.submit(self.digest_of_start, label, stat[0])
            for label, stat in stats.items()
            if not self._is_hashed(label, stat)
        }
        try:
            yield
        finally:
            pool.shutdown(cancel_futures=True)

    def digest(self, label: str, stat: Stat) -> str:
        """The SHA-256 of a file."""
        if not self._is_hashed(label, stat):
            coming = self._coming.get(label)
            self._hashes[label] = [stat, coming.result() if coming else self.digest_of_start(label, stat[0])]
        return str(self._hashes[label][1])

    def digest_of_start(self, label: str, length: int) -> str:
        import hashlib

        digest = hashlib.sha256()
        with (self.directory / label).open("rb", buffering=0) as file:
            # A thread waits for the interpreter between chunks, so they are large.
            while length and (chunk := file.read(min(length, 1 << 24))):
                digest.update(chunk)
                length -= len(chunk)
        return digest.hexdigest()

    def unchanged_database(self) -> Path | None:
        """The warehouse, if all is as the last complete run left it."""
        last = self._last.get("complete")
        if not last or last["version"] != warehouse.__version__:
            return None
        if any(self.files(pattern) != files for pattern, files in last["patterns"].items()):
            return None
        if last["published"] != self._published(list(last["published"])):
            return None
        database = self.directory / str(next(iter(last["published"])))
        return database if _is_free_of_writers(database) else None

    def save(self, published: list[str] | None) -> None:
        """`published` lists the warehouse and its other files, if the run left nothing to be done."""
        stats = {label: stat for files in self._seen.values() for label, stat in files.items()}
        kept = self._hashes.keys() & stats.keys() if published else self._hashes.keys()  # a part of a run sees fewer
        state: dict[str, Any] = {
            "hashes": {label: self._hashes[label] for label in kept if self._settled(self._hashes[label][0])}
        }
        if published and all(map(self._settled, stats.values())):
            state["complete"] = {
                "version": warehouse.__version__,
                "patterns": self._seen,
                "published": self._published(published),
            }
        self.remember("seen", state)

    def recall(self, name: str) -> dict[str, Any]:
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads((self._folder / f"{name}.json").read_bytes()))
        return {}

    def remember(self, name: str, state: dict[str, Any]) -> None:
        with suppress(OSError):
            self._folder.mkdir(exist_ok=True)
            (self._folder / ".gitignore").write_text("*\n")
            (self._folder / f"{name}.json").write_text(json.dumps(state))

    def _is_hashed(self, label: str, stat: Stat) -> bool:
        return label in self._hashes and self._hashes[label][0] == stat

    def _published(self, labels: list[str]) -> dict[str, Stat | None]:
        paths = {label: self.directory / label for label in labels}
        return {label: stat_of(path) if path.exists() else None for label, path in paths.items()}

    def _settled(self, stat: Stat) -> bool:
        """Whether a later write is sure to change the file's times, coarse as its file system's clock may be."""
        tick = 20_000_000 if stat[2] % 10**9 else 2 * 10**9
        return stat[2] < self._began - tick
