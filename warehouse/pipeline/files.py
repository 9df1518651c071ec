"""Finds the files that a pattern matches, and tells which are still being written."""

import errno
import glob
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple


class Stat(NamedTuple):
    size: int
    modified_ns: int
    changed_ns: int
    inode: int


def stat_of(path: Path | str) -> Stat | None:
    try:
        stat = os.stat(path)  # noqa: PTH116
    except (FileNotFoundError, NotADirectoryError):
        return None
    return Stat(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino)


def matching(directory: Path, pattern: str) -> dict[str, Stat]:
    """The files that a pattern matches, whatever the letter case of their names. Raises if a folder is unreadable."""
    pattern = _normalized(pattern)
    _require_readable(directory, pattern)
    if (directory / pattern).is_file():
        labels = [pattern]
    else:
        folder, name = os.path.split(pattern)
        labels = glob.glob(os.path.join(folder, _in_any_case(name)), root_dir=directory, recursive=True)  # noqa: PTH118, PTH207
    found = {}
    for label in sorted(labels):  # as text, since making thousands of paths costs more than looking them up
        path = os.path.join(directory, label)  # noqa: PTH118
        is_wanted = os.path.isfile(path) and not os.path.basename(label).startswith("~$")  # noqa: PTH113, PTH119
        if is_wanted and (stat := stat_of(path)):
            found[label.replace(os.sep, "/")] = stat
    return found


def matches(patterns: Iterable[str], label: str) -> bool:
    """Whether some pattern would match a file, if it were there."""
    return any(
        label == pattern or _parts_match([*folders, _in_any_case(name)], label.split("/"))
        for pattern in map(_normalized, patterns)
        for *folders, name in [pattern.split("/")]
    )


def fixed_folder(pattern: str) -> str:
    """The folder that holds all that a pattern can match."""
    folders = Path(_normalized(pattern)).parts[:-1]
    return Path(*takewhile(lambda part: not glob.has_magic(part), folders)).as_posix()


def open_for_writing() -> set[str]:
    """The real paths of files that some process has open for writing. Only Linux tells, and only of some users."""
    found = set()
    for descriptor in glob.iglob("/proc/[0-9]*/fd/*"):  # noqa: PTH207
        with suppress(OSError):
            if os.lstat(descriptor).st_mode & 0o200:  # the link's mode is that of the descriptor
                found.add(os.readlink(descriptor))  # noqa: PTH115
    return found


def _normalized(pattern: str) -> str:
    return Path(os.path.expanduser(pattern)).as_posix()  # noqa: PTH111


def _in_any_case(name: str) -> str:
    return re.sub(r"\[[^]]*]|([A-Za-z])", lambda m: f"[{m[0]}{m[0].swapcase()}]" if m[1] else m[0], name)


def _parts_match(pattern: list[str], parts: list[str]) -> bool:
    if not pattern or not parts:
        return not pattern and not parts
    if pattern[0] == "**":
        return _parts_match(pattern[1:], parts) or _parts_match(pattern, parts[1:]) or len(pattern) == 1
    return fnmatchcase(parts[0], pattern[0]) and _parts_match(pattern[1:], parts[1:])


def _require_readable(directory: Path, pattern: str) -> None:
    """`glob` takes a folder that it cannot list for an empty one."""
    parts = Path(pattern).parts
    for depth in range(1, len(parts)):
        needed = os.X_OK | (os.R_OK if glob.has_magic(parts[depth]) or "**" in parts[:depth] else 0)
        for folder in glob.iglob(f"{Path(*parts[:depth])}{os.sep}", root_dir=directory, recursive=True):  # noqa: PTH207
            if not os.access(directory / folder, needed):
                raise PermissionError(errno.EACCES, "Cannot read the folder", str(directory / folder))
