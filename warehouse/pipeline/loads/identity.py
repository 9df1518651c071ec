"""Decides what each file on disk is to its source: known, renamed, changed, repeated, a stray copy, or new."""

import datetime as dt
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from warehouse.errors import counted
from warehouse.pipeline.cache import Cache
from warehouse.pipeline.files import matches
from warehouse.pipeline.loads import order
from warehouse.pipeline.loads.file_dates import file_dates
from warehouse.pipeline.loads.plan import FoundFile, LoadPlan, numbered
from warehouse.state.loads import Load, Status
from warehouse.state.records import SourceState

# What becomes of a load whose file has changed and lost rows. `overwrite` keeps them as history.
OnChange = Literal["stop", "replace", "append", "overwrite"]

MAX_PREFIX_CHECKS = 25  # each hashes the start of a new file again
COPY_WORDS = re.compile(
    r"(?<![^\W\d_])(copy|copie|c[oó]pia|kopi[ea]?|копия|backup|bak|old|orig)(?![^\W\d_])|コピー|副本"
)


@dataclass(frozen=True)
class LoadRules:
    """What a source's declaration, and those of its readers, say of its files."""

    source: str
    patterns: Sequence[str]
    on_change: OnChange
    file_order: order.FileOrder
    order_matters: bool
    repeats_are_safe: bool  # whether loading the same content again counts no row twice
    date_is_data: bool  # whether its rows hold the date in their file's name


@dataclass(frozen=True)
class Arrival:
    """What the loads of this run have in common."""

    run_id: int
    at: dt.datetime  # in UTC
    file_ids: Iterator[int]


class LoadPlanner:
    """Works out one source's `LoadPlan`. `waiting` are files that it is to leave for a later run."""

    def __init__(
        self,
        rules: LoadRules,
        stored: Sequence[Load],
        state: SourceState,
        found: Sequence[FoundFile],
        waiting: Collection[str],
        cache: Cache,
    ) -> None:
        self.rules, self.stored, self.state, self.waiting, self.cache = rules, stored, state, waiting, cache
        self.found = {file.label: file for file in found}
        self.loads = {load.file_id: load for load in stored}
        self.ordered = [load.file_id for load in stored if load.has_rows]
        self.to_place: set[int] = set()
        self.to_read: set[int] = set()
        self.rewritten: dict[int, int] = {}
        self.discarded: set[int] = set()
        self.revised: set[int] = set()
        self.is_reordered = False
        self.stray_copies = {path: sha256 for path, sha256 in state.stray_copies.items() if path in self.found}
        self.events: dict[str, list[str]] = {}
        self.notes: list[str] = []
        self._suspects_of_a_cut: list[Load] = []  # loads that a file of another name might complete

    def unload(self, file_ids: Collection[int]) -> None:
        """Undoes the latest of some loads. The content that it replaced counts again."""
        live = [load for load in self.loads.values() if load.file_id in file_ids and load.status == "loaded"]
        for last in sorted(live, key=_age)[-1:]:
            self._withdraw(last, "unloaded")
            self.events["unloaded"] = [last.path]
            if not self.cache.is_on_disk(last.path, last.sha256):
                self.notes.append(f"{last.path} is gone or has changed, so only `warehouse rollback` can undo this.")
            for earlier in self._replaced_by(last):
                self._update(earlier, status="loaded", replaced_by=None)
                self.notes.append(f"restored the {counted(earlier.rows_loaded, 'row')} that {last.path} held before.")

    def undo_unload(self, file_ids: Collection[int]) -> None:
        """Lets `find_changes` load some unloaded files again, in their old places."""
        for load in list(self.loads.values()):
            if load.file_id in file_ids and load.status == "unloaded":
                self._update(load, status="excluded")

    def reorder(self) -> None:
        """Places every load anew, as `file_order` has changed."""
        self.to_place, self.ordered, self.is_reordered = set(self.ordered), [], True

    def find_changes(self, arrival: Arrival) -> None:
        known = {(load.path, load.sha256) for load in self._latest_by_path().values()}
        unknown = [file for file in self.found.values() if (file.label, file.sha256) not in known]
        dates = self._dates() if unknown else {}
        by_content: dict[str, list[int]] = {}
        for load in self.loads.values():
            by_content.setdefault(load.sha256, []).append(load.file_id)
        # Of two files with the same content, the one with a date in its name is loaded.
        unknown.sort(key=lambda file: (not dates[file.label], dates[file.label], order.parse_name(file.label).sort_key))
        candidates = [
            Load(
                *(0, self.rules.source, file.label, dates[file.label], file.stat.size, file.sha256),
                *(arrival.run_id, arrival.at),
                arrival=arrival.run_id,
                modified_ns=file.stat.modified_ns,
            )
            for file in unknown
        ]

        def twins(candidate: Load) -> list[Load]:
            return [self.loads[each] for each in by_content.get(candidate.sha256, []) if each in self.loads]

        renamed = {each.path: moved for each in candidates if (moved := self._record_rename(each, twins(each)))}
        if self.state.patterns != list(self.rules.patterns):
            self._exclude_unmatched()
        current = self._latest_by_path(excluding={load.file_id for load in renamed.values()})
        for path, load in renamed.items():
            if path in current and load.has_rows and self.rules.on_change != "append":  # it was moved over another
                self.to_read.add(load.file_id)
                self._succeed(current[path], load)
        last_arrival = max((load.arrival for load in self.stored), default=0)
        latest = [load for load in current.values() if load.arrival == last_arrival]
        self._suspects_of_a_cut = latest if len(latest) * len(candidates) <= MAX_PREFIX_CHECKS else []
        for candidate in (each for each in candidates if each.path not in renamed):
            if taken := self._take(candidate, current.get(candidate.path), twins(candidate), arrival.file_ids):
                by_content.setdefault(taken.sha256, []).append(taken.file_id)

    def plan(self) -> LoadPlan:
        ordered = self._in_order()
        by_content = {file.sha256: file for file in self.found.values()}
        files = {
            load.file_id: self.found[load.path] if self._is_in_place(load) else by_content[load.sha256]
            for load in ordered
            if load.sha256 in by_content
        }
        reasons = [
            f"{paths[0]} is {event}" if len(paths) == 1 else f"{counted(len(paths), 'file')} are {event}"
            for event, paths in self.events.items()
        ]
        return LoadPlan(
            tuple(self.stored),
            (*numbered(ordered), *(load for load in self.loads.values() if not load.has_rows)),
            files,
            frozenset(self.to_read),
            self.rewritten,
            frozenset(self.discarded),
            frozenset(self.revised),
            self.is_reordered,
            self.stray_copies,
            reason=", ".join(reasons) or None,
        )

    def _latest_by_path(self, excluding: Collection[int] = ()) -> dict[str, Load]:
        live = (load for load in self.loads.values() if load.status == "loaded" and load.file_id not in excluding)
        return {load.path: load for load in sorted(live, key=_age)}

    def _is_in_place(self, load: Load) -> bool:
        return load.path in self.found and self.found[load.path].sha256 == load.sha256

    def _dates(self) -> dict[str, dt.date | None]:
        paths = {*self.found, *(load.path for load in self.loads.values() if load.status == "loaded")}
        dates = file_dates(paths, order_matters=self.rules.order_matters)
        # In a series such as orders_1899 and orders_1900, no number is a year.
        counters = {order.parse_name(path).words for path, date in dates.items() if date is None}
        return {path: None if order.parse_name(path).words in counters else date for path, date in dates.items()}

    def _record_rename(self, candidate: Load, twins: list[Load]) -> Load | None:
        """The earlier load that a file is, if that has left its path. Renaming keeps a file's modification time."""
        movable = [each for each in twins if each.status in ("loaded", "unloaded") and each.path != candidate.path]
        left = [each for each in movable if not self._is_in_place(each) and each.path not in self.waiting]
        if not left:
            return None
        load = max(left, key=lambda each: (_is_same_file(each, candidate), _age(each)))
        if load.path in self.found and self._is_stray(candidate, [load]):  # a backup, made before a correction
            return None
        if not _is_same_file(load, candidate) and self._is_repeat(candidate, twins):
            return None
        date = candidate.file_date or load.file_date
        self.events.setdefault("renamed", []).append(candidate.path)
        self.stray_copies.pop(candidate.path, None)
        if date != load.file_date and load.has_rows:
            self.to_place.add(load.file_id)
            self.is_reordered |= self.rules.order_matters
            self.revised.update([load.file_id] if self.rules.order_matters else [])
            self.to_read.update([load.file_id] if self.rules.date_is_data else [])
        return self._update(load, path=candidate.path, file_date=date, modified_ns=candidate.modified_ns)

    def _exclude_unmatched(self) -> None:
        """A file that is gone was archived. One that is still there, but no longer matches, is not wanted."""
        for load in list(self.loads.values()):
            is_unmatched = load.has_rows and load.path not in self.found and not matches(self.rules.patterns, load.path)
            if is_unmatched and (self.cache.directory / load.path).is_file():
                self._withdraw(load, "excluded" if load.status == "loaded" else None)
                if load.status == "loaded":
                    self.events.setdefault("no longer matched", []).append(load.path)
                    self.notes.append(f"took out the rows of {load.path}, which `path` no longer matches.")

    def _take(self, candidate: Load, old: Load | None, twins: list[Load], file_ids: Iterator[int]) -> Load | None:
        """Loads a file, unless it is unloaded or a stray copy. `old` is what its path held before."""
        if any(self._bars(twin, candidate) for twin in twins if twin.status == "unloaded"):
            return None
        loaded_twins = [twin for twin in twins if twin.has_rows]
        replaces_old = old and self.rules.on_change != "append"
        if loaded_twins and not replaces_old and not self._is_repeat(candidate, loaded_twins):
            self.stray_copies[candidate.path] = candidate.sha256
            return None
        excluded = [each for each in twins if each.status == "excluded" and each.path == candidate.path]
        if excluded and not (old and _age(old) > _age(excluded[-1])):
            load = replace(excluded[-1], status="loaded", modified_ns=candidate.modified_ns)
            self.revised.add(load.file_id)
        else:
            load = replace(candidate, file_id=next(file_ids))
        self.loads[load.file_id] = load
        self.to_read.add(load.file_id)
        self.to_place.add(load.file_id)
        self.stray_copies.pop(load.path, None)
        self.events.setdefault("changed" if old else "new", []).append(load.path)
        if cut := self._cut_short([old] if old else self._suspects_of_a_cut, load):
            self._complete(cut, load)
        elif old:
            self._succeed(old, load)
        return load

    def _cut_short(self, suspects: Sequence[Load], new: Load) -> Load | None:
        """The load that is the start of a file's content, and ends within a line."""
        file = self.found[new.path]
        shorter = (each for each in suspects if each.size < new.size and self.loads.get(each.file_id) == each)
        mid_line = (each for each in shorter if _ends_within_a_line(file, each.size))
        return next((each for each in mid_line if self.cache.digest_of_start(new.path, each.size) == each.sha256), None)

    def _complete(self, cut: Load, new: Load) -> None:
        """The full content takes the place of the part, as if it had come then."""
        self._take_place(cut, self._update(new, run_id=cut.run_id, loaded_at=cut.loaded_at))
        for earlier in self._replaced_by(cut):
            self._update(earlier, replaced_by=new.file_id)
        self._withdraw(cut, "unloaded" if self._is_in_place(cut) else None)
        self.discarded.add(cut.file_id)
        self.notes.append(f"{cut.path} was cut short when it was loaded. The full {new.path} replaces it.")

    def _succeed(self, old: Load, new: Load) -> None:
        """Decides what becomes of a path's earlier content."""
        has_grown = new.size > old.size and self.cache.digest_of_start(new.path, old.size) == old.sha256
        if not (has_grown or new.file_date or self.rules.on_change == "replace" or new.file_id in self.ordered):
            self.to_place.discard(new.file_id)  # a name that is used again has a number that says nothing
            self.ordered.append(new.file_id)
        if self.rules.on_change == "overwrite":
            self._update(old, status="overwritten", replaced_by=new.file_id)
        elif has_grown or self.rules.on_change == "replace":
            self._update(old, status="replaced", replaced_by=new.file_id)
            if has_grown:
                self._take_place(old, new)
        else:
            self.rewritten[old.file_id] = new.file_id

    def _bars(self, unloaded: Load, candidate: Load) -> bool:
        """Whether a file is one that was unloaded, or a copy of that."""
        if unloaded.path != candidate.path:
            return not (self._counts_by_name(candidate, unloaded) and not _is_same_file(unloaded, candidate))
        of_path = (each for each in self.loads.values() if each.path == unloaded.path and each.has_rows)
        return all(_age(each) < _age(unloaded) for each in of_path)

    def _is_repeat(self, candidate: Load, twins: list[Load]) -> bool:
        """Whether content that was loaded before is a load of its own: the second A of A, B, A."""
        if all(self._counts_by_name(candidate, twin) for twin in twins):
            return True
        if not self.rules.repeats_are_safe or self._is_stray(candidate, twins) or self._predates_state(candidate):
            return False
        in_order = order.placed(self._in_order(), [candidate], self.rules.file_order)
        earlier = in_order[: in_order.index(candidate)]
        proven = [each for each in earlier if order.is_proven(each, candidate, self.rules.file_order)]
        return bool(proven) and proven[-1].sha256 != candidate.sha256

    def _is_stray(self, candidate: Load, twins: list[Load]) -> bool:
        """Whether a file is named as a copy, or was one when a run first saw it."""
        words = len(COPY_WORDS.findall(candidate.path.casefold()))
        is_named_so = any(words > len(COPY_WORDS.findall(twin.path.casefold())) for twin in twins)
        return is_named_so or self.stray_copies.get(candidate.path) == candidate.sha256

    def _counts_by_name(self, candidate: Load, twin: Load) -> bool:
        """Whether its name gives a file another place than its twin's, and that makes a difference."""
        if self.rules.date_is_data:
            return candidate.file_date not in (None, twin.file_date)
        return self.rules.repeats_are_safe and order.compare_names(candidate, twin) != 0

    def _predates_state(self, candidate: Load) -> bool:
        """Format 1 recorded no stray copies, so those that are there when it is migrated are known by their age."""
        is_migrating = self.state.patterns is None and bool(self.stored)
        return is_migrating and any(_was_written_before(candidate, load) for load in self.stored)

    def _in_order(self) -> list[Load]:
        with_rows = {file_id: load for file_id, load in self.loads.items() if load.has_rows}
        fixed = [with_rows[each] for each in self.ordered if each in with_rows and each not in self.to_place]
        others = [with_rows[each] for each in self.to_place if each in with_rows]
        return order.placed(fixed, others, self.rules.file_order) if others else fixed

    def _take_place(self, old: Load, new: Load) -> None:
        """A file that only grew has not become later than other files."""
        self._update(self.loads[new.file_id], arrival=old.arrival)
        if old.file_id in self.ordered and old.file_id not in self.to_place and new.file_id not in self.ordered:
            self.to_place.remove(new.file_id)
            self.ordered.insert(self.ordered.index(old.file_id) + 1, new.file_id)

    def _replaced_by(self, load: Load) -> list[Load]:
        return [each for each in self.loads.values() if each.replaced_by == load.file_id and each.has_rows]

    def _withdraw(self, load: Load, status: Status | None) -> None:
        """Takes a load's rows out. Without a status, no record of it stays."""
        self.revised.add(load.file_id)
        if status:
            self._update(load, status=status)
        else:
            del self.loads[load.file_id]

    def _update(self, load: Load, **changes: object) -> Load:
        self.loads[load.file_id] = replace(load, **changes)  # type: ignore[arg-type]
        return self.loads[load.file_id]


def _age(load: Load) -> tuple[dt.datetime, int]:
    return load.loaded_at, load.file_id


def _is_same_file(load: Load, candidate: Load) -> bool:
    return load.modified_ns == candidate.modified_ns if load.modified_ns else _was_written_before(candidate, load)


def _was_written_before(candidate: Load, load: Load) -> bool:
    return (candidate.modified_ns or 0) <= load.loaded_at.replace(tzinfo=dt.UTC).timestamp() * 1e9


def _ends_within_a_line(file: FoundFile, length: int) -> bool:
    """Whether a file's first bytes end in the middle of a line that the rest completes."""
    with file.path.open("rb") as content:
        content.seek(max(length - 4, 0))
        last = content.read(min(length, 4)).rstrip(b"\0")[-1:]  # UTF-16 pads its line breaks with zeros
        rest = content.read(1 << 20).lstrip(b"\0")
    return last not in b"\r\n" and rest[:1] not in b"\r\n" and any(end in rest for end in (b"\r", b"\n"))
