"""Compares a source's files on disk with those it has loaded. Files are known by their content."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from warehouse.errors import DataError, counted
from warehouse.pipeline.disk import Stat
from warehouse.pipeline.file_dates import file_dates
from warehouse.pipeline.meta import Load
from warehouse.pipeline.step import Run
from warehouse.project.sources import Source

# What becomes of a load whose file has changed and lost rows. `overwrite` keeps them as history.
OnChange = Literal["stop", "replace", "append", "overwrite"]


@dataclass(frozen=True)
class Found:
    label: str
    path: Path
    stat: Stat
    sha256: str


@dataclass
class FilePlan:
    found: list[Found]
    kept: list[Load] = field(default_factory=list)  # earlier loads that stay, as they will be
    new: list[Load] = field(default_factory=list)
    removed: list[Load] = field(default_factory=list)  # their rows go, as their files have grown or been corrected
    unloaded: list[Load] = field(default_factory=list)  # their rows go, and their files are passed over from now on
    restated: list[Load] = field(default_factory=list)  # of `kept`, those whose status changes
    doubtful: list[tuple[Load, Load]] = field(default_factory=list)  # old and new: only the rows can tell

    def __post_init__(self) -> None:
        self._by_content = {file.sha256: file for file in self.found}
        self._by_label = {file.label: file for file in self.found}

    def file_of(self, load: Load) -> Found | None:
        """Where a load's content is now, if anywhere."""
        own = self._by_label.get(load.path)
        return own if own and own.sha256 == load.sha256 else self._by_content.get(load.sha256)

    def copy(self) -> "FilePlan":
        return replace(self, kept=list(self.kept), removed=list(self.removed))

    def remove(self, load: Load) -> None:
        self.kept.remove(load)
        self.removed.append(load)

    def restate(self, load: Load, status: str) -> None:
        load.status = status
        self.restated.append(load)

    @property
    def reason(self) -> str | None:
        changed = {load.path for load in (*self.removed, *self.restated, *(old for old, _ in self.doubtful))}
        groups = {
            "new": [load.path for load in self.new if load.path not in changed],
            "changed": [] if self.unloaded else sorted(changed),
            "unloaded": [load.path for load in self.unloaded],
        }
        parts = [
            f"{paths[0]} is {what}" if len(paths) == 1 else f"{counted(len(paths), 'file')} are {what}"
            for what, paths in groups.items()
            if paths
        ]
        return ", ".join(parts) or None


def find(run: Run, source: Source) -> list[Found]:
    stats = {label: stat for pattern in source.path for label, stat in run.disk.files(pattern).items()}
    return [
        Found(label, run.project.directory / label, stat, run.disk.digest(label, stat)) for label, stat in stats.items()
    ]


def plan_files(
    run: Run, name: str, source: Source, *, on_change: OnChange, date_is_data: bool, order_matters: bool
) -> FilePlan:
    loads = [load for load in run.loads if load.source == name]
    plan = FilePlan(find(run, source), kept=[load for load in loads if load.status != "unloaded"])
    if run.request.unload:
        _unload(run, plan, run.request.unload)
        return plan
    if not plan.found and not loads:
        raise DataError(
            f"No file matches {' or '.join(source.path)} in {run.project.directory}.\n"
            f"Put the exports there, or correct the path in {source.origin / 'path'}."
        )
    if run.request.reload:
        plan.removed = [load for load in loads_of(run, loads, run.request.reload) if load.status == "unloaded"]
        loads = [load for load in loads if load not in plan.removed]

    def identity(load: Load) -> object:
        return load.sha256, load.file_date if date_is_data else None

    known = {identity(load) for load in loads}
    barred = {identity(load) for load in loads if load.status == "unloaded"}
    latest = {load.path: load for load in plan.kept if load.status == "loaded"}
    dates = file_dates({*latest, *(file.label for file in plan.found)}, order_matters=order_matters)
    # Of two files with the same content, the one with a date in its name is loaded.
    for file in sorted(plan.found, key=lambda file: (dates[file.label] is None, dates[file.label], file.label)):
        load = Load(0, name, file.label, dates[file.label], file.stat[0], file.sha256)
        old = latest.get(file.label)
        if (old and old.sha256 == file.sha256) or identity(load) in barred:
            continue
        wanted = identity(load) not in known
        if old and on_change == "overwrite":
            plan.restate(old, "overwritten")
            wanted = True
        elif old and file.stat[0] > old.size and run.disk.digest_of_start(file.label, old.size) == old.sha256:
            plan.remove(old)  # it has grown
        elif old and not plan.file_of(old):  # or else it was renamed, and this is the next of its name
            if on_change == "replace":
                plan.remove(old)
            elif wanted := wanted or on_change == "stop":
                plan.doubtful.append((old, load))
        if wanted:
            load.file_id = run.new_file_id()
            known.add(identity(load))
            plan.new.append(load)
    return plan


def loads_of(run: Run, loads: list[Load], file: str) -> list[Load]:
    """The loads of a file that a user names: from here, from the project, or by its name alone."""
    directory = run.project.directory
    wanted = {Path(file).resolve(), (directory / file).resolve()}
    name = Path(file).name
    named = [load for load in loads if load.path.rpartition("/")[2] == name]
    exact = [load for load in named if (directory / load.path).resolve() in wanted]
    return exact or (named if name == file and len({load.path for load in named}) == 1 else [])


def _unload(run: Run, plan: FilePlan, file: str) -> None:
    """Undoes a file's latest load. A version that it overwrote is in force again."""
    ids = {load.file_id for load in loads_of(run, run.loads, file)}
    if loads := [load for load in plan.kept if load.file_id in ids]:
        last = loads.pop()
        plan.kept.remove(last)
        plan.unloaded.append(replace(last, status="unloaded"))
        if loads and loads[-1].status == "overwritten":
            plan.restate(loads[-1], "loaded")
