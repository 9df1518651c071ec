"""Sorts the user's files into sources, and finds patterns that will take in later exports too."""

import glob
import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from warehouse.engine.names import free_name, simplified
from warehouse.errors import UsageError
from warehouse.intake.sniffer import FileStructure
from warehouse.pipeline.files import matching
from warehouse.scaffold.init import words

MOST_PATTERNS = 10  # for the files of one source in one folder, where a single one would do
SUFFIX = re.compile(r"(?i)\.(?:csv|tsv|parquet|jsonl|ndjson)(?:\.gz)?$")
_MONTH = "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
_MONTH += "|nov(?:ember)?|dec(?:ember)?"
_EDITION = rf"(?:(?<![a-z])\d+|\d{{2,}}|\d$|(?<![a-z])(?:{_MONTH}|[qwv]\d+)(?![a-z]))"
_EDITIONS = re.compile(rf"(?i){_EDITION}(?:[-_. t]*{_EDITION})*")  # what tells one export from the next


@dataclass
class Group:
    """The files of one source."""

    paths: list[Path]
    name: str = ""
    has_header: bool = True

    @cached_property
    def originals(self) -> list[Path]:
        """A run knows files by their content, so it would load a copy only once."""
        sizes = {path: path.stat().st_size for path in self.paths}
        peers = Counter(sizes.values())
        by_content: dict[object, Path] = {}
        for path, size in sizes.items():
            by_content.setdefault(_digest(path) if peers[size] > 1 else size, path)
        return list(by_content.values())

    @property
    def names_differ(self) -> bool:
        """Whether only their columns say that the files belong together."""
        return len({family for family in map(_family, self.paths) if family}) > 1


def expand(paths: Sequence[Path]) -> list[Path]:
    """The files named, and those in the folders named. A pattern that no shell has expanded works too."""
    found: list[Path] = []
    for path in paths:
        matches = [path] if path.exists() else [Path(each) for each in matching(Path(), str(path))]
        if not matches:
            raise UsageError(f'There is no file or folder "{path}".')
        if path.is_dir():
            matches = sorted(each for each in path.rglob("*") if _is_export(each, path))
        if not matches:
            raise UsageError(f"{path} holds no CSV files. If they have another ending, name the files themselves.")
        found += matches
    return list({path.parent.resolve() / path.name: path for path in found}.values())


def _is_export(path: Path, folder: Path) -> bool:
    is_hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(folder).parts)
    return bool(SUFFIX.search(path.name)) and path.is_file() and not is_hidden


def grouped(shapes: Mapping[Path, FileStructure]) -> list[Group]:
    """Files with the same columns are one source. So are the editions of an export that gained a column."""
    columns = {path: frozenset(map(simplified, shape.names)) for path, shape in shapes.items()}
    stems = {words.stem(words.snake(name)) for shape in shapes.values() for name in shape.names if name}
    families = {path: _family(path) for path in shapes}

    def belong(one: Path, other: Path) -> bool:
        if shapes[one].has_header != shapes[other].has_header:
            return False
        ours, theirs = columns[one], columns[other]
        if families[one] == families[other] and families[one]:
            return ours == theirs or (shapes[one].has_header and len(ours & theirs) > len(ours ^ theirs))
        # colours.csv and sizes.csv may both be `id,name`, but something has a colour_id.
        nouns = [words.singular(families[each]) for each in (one, other)]
        return ours == theirs and not (all(nouns) and any(noun in stems or noun in words.ENTITY for noun in nouns))

    groups: list[Group] = []
    for path, shape in shapes.items():
        if group := next((each for each in groups if belong(each.paths[0], path)), None):
            group.paths.append(path)
        else:
            groups.append(Group([path], has_header=shape.has_header))
    for group, name in zip(groups, _distinctive([_name(each.paths) for each in groups]), strict=True):
        group.name = free_name(name, [each.name for each in groups])
    return groups


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _split(path: Path) -> tuple[str, str]:
    suffix = match[0] if (match := SUFFIX.search(path.name)) else path.suffix
    return path.name.removesuffix(suffix), suffix


def _family(path: Path) -> str:
    """A file's name without its date or number."""
    return words.snake(_EDITIONS.sub(" ", _split(path)[0]))


def _name(paths: list[Path]) -> str:
    """The words that the files' names share, or else their folder's."""
    families = [family.split("_") for family in map(_family, paths) if family]
    shared = [word for word in families[0] if all(word in each for each in families)] if families else []
    folders = (_family(each) for each in paths[0].resolve().parents)
    name = "_".join(shared) or next(filter(None, folders), "records")
    return re.sub(r"^(?:(?:dim|fact|fct|tbl|raw|sample|export)_)+|_(?:export|extract|data|dataset)$", "", name)


def _distinctive(names: list[str]) -> list[str]:
    """Without a first word that all have and that tells nothing: acme_orders, acme_customers."""
    first = names[0].partition("_")[0]
    is_noise = len(names) > 2 and first not in words.EVENT and first not in words.ENTITY
    if is_noise and all(name.startswith(f"{first}_") for name in names):
        return _distinctive([name.removeprefix(f"{first}_") for name in names])
    return names


def patterns(paths: list[Path], project: Path) -> list[str]:
    """For each file the widest pattern that matches no file there now but these."""
    own = {path.parent.resolve() / path.name: None for path in paths}
    stems: dict[Path, list[str]] = {}
    for path in own:
        stems.setdefault(path.parent, []).append(_split(path)[0])
    together = {folder: _names_for_all(each) for folder, each in stems.items()}

    @cache
    def taken_in(*choice: str) -> set[Path]:
        """What these patterns match, or nothing if they match too much."""
        matched = {Path(file) for pattern in choice for file in matching(Path(), pattern)}
        return matched if matched <= own.keys() else set()

    chosen: dict[str, None] = {}
    covered: set[Path] = set()
    for path in own:
        if path not in covered:
            for choice in _choices(path, together[path.parent], project.resolve()):
                if path in taken_in(*choice):
                    break
            chosen |= dict.fromkeys(choice)
            covered |= taken_in(*choice)
    return [_seen_from(project.resolve(), pattern) for pattern in chosen]


def _names_for_all(stems: list[str]) -> list[str]:
    """Patterns for all of a source's files in one folder: how their names begin, or any name if they are a jumble."""
    common = os.path.commonprefix(stems) if stems[1:] else ""  # noqa: RUF071, as these are names and no paths
    if shared := _starting(re.sub(r"[^-_ ]*$", "", _EDITIONS.split(common)[0])):
        return shared
    return ["*"] if len({_EDITIONS.split(stem)[0] for stem in stems}) > MOST_PATTERNS else []


def _starting(prefix: str) -> list[str]:
    return [f"{glob.escape(trimmed)}*"] if (trimmed := prefix.rstrip("-_ (")) else []


def _choices(path: Path, together: list[str], project: Path) -> Iterator[list[str]]:
    """From the widest to the file's own name."""
    stem, suffix = _split(path)
    suffix = re.sub(r"(?i)(?<=.)\.gz$", "*", suffix)  # the next may not be compressed
    start, *rest = _EDITIONS.split(stem)
    names = [[name] for name in (*together, *_starting(start))]
    if rest:
        names.append([("[0-9]*" if stem[len(start)].isdigit() else "*").join(map(glob.escape, [start, *rest]))])
    else:
        names.append([glob.escape(stem) + tail for tail in ("", "[0-9]*", "[-_. ][0-9(]*")])

    above, dated = path.parent, 0  # exports/2024/01/orders.csv
    while not words.snake(_EDITIONS.sub("", above.name)) and not project.is_relative_to(above):
        above, dated = above.parent, dated + 1
    own_folder = Path(glob.escape(str(path.parent)))
    for folder in (Path(glob.escape(str(above)), *"*" * dated), own_folder):
        yield from ([(folder / f"{name}{suffix}").as_posix() for name in choice] for choice in names)
    yield [(own_folder / glob.escape(path.name)).as_posix()]


def _seen_from(project: Path, pattern: str) -> str:
    """Relative if the files are in the project or near it, so that the two can move together."""
    for steps, folder in enumerate([project, *project.parents[:-1]][:3]):
        if pattern.startswith(prefix := f"{glob.escape(folder.as_posix())}/"):
            return "../" * steps + pattern.removeprefix(prefix)
    return pattern
