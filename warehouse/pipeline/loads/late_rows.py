"""Keeps rows of periods whose detail is gone from counting again, and stops at those that would change them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import DataError, counted
from warehouse.project.star import Fact
from warehouse.state.aged import AGED_DAYS, AGED_KEYS, Aged, aged_of, key_hash
from warehouse.state.loads import Load


def forget(db: Session, label: str) -> None:
    for table in (AGED_DAYS, AGED_KEYS) if db.exists(AGED_DAYS) else ():
        db.run(compose("delete from {} where source = {}", table, label))


def require_same_sources(db: Session, table: Name, fact: Fact, sources_before: Collection[str]) -> None:
    """The summaries of old periods can neither give up one source's rows nor take in another's."""
    advice = (
        "Undo that, or run with `--full-refresh --unreadable drop`. "
        "That reads all files again, and drops the figures of any that are gone."
    )
    for name in sorted({*sources_before} - {*fact.from_}):
        if aged := aged_of(db, [name]):
            raise DataError(
                f"{table} no longer reads {name}, whose rows from before {aged.horizon} are in its summaries.\n{advice}"
            )
    aged, query = aged_of(db, fact.from_), "select count(*) from {} where {} < {}"
    if aged and fact.time and (count := db.value(compose(query, table, Name(fact.time), aged.horizon))):
        raise DataError(
            f"{table} would gain {counted(count, 'row')} from before {aged.horizon}, "
            f"of which only summaries are left.\n{advice}"
        )


def follow_rename(db: Session, old_label: str, new_label: str) -> None:
    for table in (AGED_DAYS, AGED_KEYS) if db.exists(AGED_DAYS) else ():
        db.run(compose("update {} set source = {} where source = {}", table, new_label, old_label))


@dataclass(frozen=True)
class AgedSource:
    db: Session
    label: str
    columns: list[str]
    key: list[str]
    fact: Fact
    has_real_repeats: bool = False  # whether a row that two files hold counts twice

    @property
    def time(self) -> Name:
        return Name(str(self.fact.time))

    @property
    def has_aged_key(self) -> Sql:
        """Whether a row has the key of one that is gone. A key that holds the date needs no such test."""
        if not self.key or self.fact.time in self.key:
            return Sql("false")
        sources = [name.lower() for name in self.fact.from_]
        return compose("{} in (select key_hash from {} where source in ({}))", key_hash(self.key), AGED_KEYS, sources)

    def days_of(self, rows: Name, condition: Sql) -> Sql:
        """The count and checksum of some rows, by load and day."""
        measured = {
            column
            for name, each in self.fact.measures.items()
            if each.aggregate != "count_distinct"
            for column in each.columns(name)
        }
        keys = {column for _, columns in self.fact.roles.values() for column in columns}
        figures = [str(self.fact.time), *sorted((measured - keys) & {*self.columns})]
        checksums = {"checksum": sorted(self.columns), "figures_checksum": figures}
        query = "select min(day), max(day), {} from {} where source = {} group by all"
        earlier = {
            name: [
                (first, last, columns)
                for first, last, columns in self.db.rows(compose(query, Name(f"{name}_columns"), AGED_DAYS, self.label))
                if {*columns} <= {*self.columns}
            ]
            for name in checksums
        }
        values = {"time": self.time, "checksums": checksums, "earlier": earlier}
        return render("state/aged/day_checksums", rows=rows, condition=condition, **values)

    def set_aside(
        self,
        aged: Aged,
        rows: Name,
        before: Sequence[Load],
        after: Sequence[Load],
        may_be_erased: Sql,
        *,
        may_drop: bool,
    ) -> list[str]:
        """Deletes from `rows` all that belong to aged periods. Returns the notes for the user."""
        db, is_old = self.db, compose("{} < {}", self.time, aged.horizon)
        known = {load.file_id for load in before if load.has_rows}
        counting = {load.file_id for load in after if load.status == "loaded"}
        ended = {load.file_id for load in before if load.status == "loaded"} - counting
        repeatable = compose("file_id in ({})", ended or 0) if self.has_real_repeats else Sql("true")
        is_new = compose("_file not in ({})", known or 0)
        days = db.step("old_days", self.days_of(rows, compose("{} and {}", is_old, is_new)))
        values = {"source": self.label, "days": days}
        erased_days = compose("select cast({} as date) from {} where {}", self.time, rows, may_be_erased)
        late = db.rows(render("state/aged/late_days", erased_days=erased_days, repeatable=repeatable, **values))
        moved = (
            "select _file, min(cast({0} as date)), count(*) from {1} where {2} and ({3}) is not true and {4} group by 1"
        )
        late += db.rows(compose(moved, self.time, rows, is_new, is_old, self.has_aged_key))
        withdrawn = db.rows(render("state/aged/withdrawn_days", files=ended, **values)) if ended else []
        paths = {load.file_id: load.path for load in (*before, *after)}
        if self.fact.late_rows == "stop":
            self._refuse(aged, late, withdrawn if not may_drop else [], paths)
        for file_id in ended:  # those that repeat its rows answer for them now
            db.run(render("state/aged/hand_over_days", file_id=file_id, **values))
        db.run(compose("delete from {} where {} or {}", rows, is_old, self.has_aged_key))
        notes = [f"left out {counted(count, 'late row')} of {paths[file]}, from {day} on." for file, day, count in late]
        return notes + [f"{counted(count, 'aged row')} of {paths[file]} still count." for file, _, count in withdrawn]

    def _refuse(
        self,
        aged: Aged,
        late: Collection[tuple[int, object, int]],
        withdrawn: Collection[tuple[int, object, int]],
        paths: dict[int, str],
    ) -> None:
        closed = f"Only summaries are left of the time before {aged.horizon}, so it cannot change."
        skip = f"set `late_rows: skip` in {self.fact.origin}"
        for file, day, count in late:
            raise DataError(
                f"{paths[file]} has {counted(count, 'row')}, from {day} on, that would add to or correct "
                f"deleted detail. {closed}\nTake those rows out of the file, or {skip} to leave them out."
            )
        for file, day, count in withdrawn:
            raise DataError(
                f"{paths[file]} would take back {counted(count, 'row')}, from {day} on. {closed}\n"
                f"Keep those rows, or {skip} to let them go on counting."
            )
