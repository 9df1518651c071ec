"""Takes erased members out of what cannot be rebuilt: sources' rows, rejects, snapshots and histories."""

import datetime as dt
import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from warehouse.engine.names import match_name
from warehouse.engine.render import Name, Sql, compose, names, quote, render
from warehouse.engine.session import Session
from warehouse.pipeline.erasure.places import dimension_of, is_member, members_among, places_in
from warehouse.project.project import Project, dimension_table, folded, staging_table
from warehouse.project.sources import Source
from warehouse.state.erasures import Erasure, Place
from warehouse.state.loads import Load, SourceTables
from warehouse.state.records import SOURCE, Records

Cells = dict[str, list[str]]  # values by column


@dataclass(frozen=True)
class Subject:
    """What the published file says of the members of one erasure. It is never stored."""

    erasure: Erasure
    dimension: str
    own_values: Cells  # of each column of the dimension, those that no other member has
    copies: dict[str, dict[str, str]]  # by table: the column of the dimension that each of its own repeats

    @classmethod
    def of(cls, db: Session, project: Project, records: Records, erasure: Erasure) -> "Subject | None":
        name = dimension_of(project, erasure)
        if not name or not db.exists(table := dimension_table(name)):
            return None
        key, types = project.dimensions[name].key, db.columns(table)
        is_erased = erasure.matches(key)
        columns = [column for column, kind in types.items() if kind == "VARCHAR" or column in (*key, f"{name}_key")]
        described = [compose("select {} from {}", names(columns), table)]
        for source in filter(
            None, (SOURCE.find(records, staging_table(each)) for each in project.dimensions[name].from_)
        ):
            rows = db.view("rows", SourceTables.of(source).all_rows)  # which have the values that it once had
            if {*key} <= {*(shared := [column for column in columns if column in db.columns(rows)])}:
                described.append(compose("select distinct {} from {}", names(shared), rows))
        known = db.view("described", Sql(" union all by name ".join(map(quote, described))))
        own: Cells = {}
        for column, value in db.rows(
            render("pipeline/erasure/own_values", table=known, columns=columns, is_erased=is_erased)
        ):
            own.setdefault(column, []).append(value)
        copies: dict[str, dict[str, str]] = {}
        for copy, column, original in db.rows(render("state/copied_columns", table=table.last)):
            copies.setdefault(copy, {})[column] = original
        return cls(erasure, name, own, copies)

    def rows_in(self, db: Session, table: Name, like: Name) -> Sql | None:
        """A condition for the members' rows in a table whose columns come from where those of `like` do."""
        columns, erasure, copies = db.columns(table), self.erasure, self.copies.get(folded(like), {})
        tests = [
            compose("cast({} as varchar) in ({})", Name(column), self.own_values[original])
            for column, original in (copies | {f"{self.dimension}_key": f"{self.dimension}_key"}).items()
            if column in columns and original in self.own_values
        ]
        for parts in ([match_name(part, columns) for part in each] for each in erasure.key_names):
            if all(parts):
                tests.append(erasure.matches(map(str, parts)))
        return Sql(f"({' or '.join(map(quote, tests))})") if tests else None


@dataclass(frozen=True)
class Erasing:
    """The erasures that a run has to keep to."""

    erasures: Sequence[Erasure] = ()
    pending: Sequence[Erasure] = ()  # those that the published file has not seen
    subjects: Sequence[Subject] = ()

    def of_source(self, project: Project, label: str, source: Source, row_key: list[str]) -> "SourceScrubber":
        """Erasures share a salt, so a thousand of them cost one look at each place."""
        digests: dict[str, tuple[Place, str, list[str]]] = {}
        for erasure in self.erasures:
            for place in places_in(project, label, source, row_key, erasure):
                digests.setdefault(ascii([place, erasure.salt]), (place, erasure.salt, []))[2].extend(erasure.digests)
        last = max((each.erased_at for each in self.erasures), default=dt.datetime.min)
        return SourceScrubber(list(digests.values()), row_key, last)

    def conditions(self, db: Session, table: Name, like: Name) -> Iterator[Sql]:
        return filter(None, (subject.rows_in(db, table, like) for subject in self.subjects))


@dataclass
class SourceScrubber:
    """A row that describes a member is deleted. One that refers to it loses the key and what repeats its attributes."""

    places: list[tuple[Place, str, list[str]]]  # each with its salt and digests
    row_key: list[str]
    last_erased_at: dt.datetime
    deleted: Counter[int] = field(default_factory=Counter)  # rows, by load

    def __bool__(self) -> bool:
        return bool(self.places)

    @property
    def key_parts(self) -> list[str]:
        """The columns of the source's own key that it empties."""
        return [
            name
            for name in self.row_key
            if any(name in each.columns and not each.describes for each, *_ in self.places)
        ]

    @property
    def may_be_erased(self) -> Sql:
        """A condition for every scrubbed row that had an erased member, and perhaps others."""
        tests = (compose("{} is null", name) for place, *_ in self.places for name in names(place.columns))
        return Sql("true" if self.key_parts else " or ".join(map(quote, tests)) or "false")

    def found_in(self, db: Session, rows: Name) -> Iterator[tuple[Place, Sql]]:
        """Each place at which some rows have an erased member, with a condition for those rows."""
        for place, salt, digests in self.places:
            if db.count(members := members_among(db, rows, place.key, salt, digests)):
                yield place, is_member(place.key, members)

    def scrub(self, db: Session, table: Name, *, keep_row_key: bool = False, is_superseded: bool = False) -> bool:
        """Returns whether it found any. A superseded row whose key is emptied could never be told from its winner."""
        found = False
        for place, condition in self.found_in(db, table):
            found, is_in_key = True, bool({*place.columns} & {*self.row_key})
            if place.describes or (is_superseded and is_in_key):
                self.deleted.update(
                    dict(db.rows(compose("select _file, count(*) from {} where {} group by 1", table, condition)))
                )
                db.run(compose("delete from {} where {}", table, condition))
            elif emptied := [*place.repeats, *([] if keep_row_key and is_in_key else place.columns)]:
                nulls = [compose("{} = null", name) for name in names(emptied)]
                db.run(compose("update {} set {} where {}", table, nulls, condition))
        return found

    def take_out(self, db: Session, table: Name, live: Sql, into: Name) -> set[int]:
        """Moves the members' live rows to a scratch table, to be scrubbed and added again. Returns their loads."""
        rows, files = db.view("live", live), set[int]()
        for _, condition in self.found_in(db, rows):
            theirs = db.step("theirs", compose("from {} where {}", rows, condition))
            db.run(compose("delete from {} where rowid in (select _row from {})", table, theirs))
            db.run(compose("insert into {} by name select * exclude (_row) from {}", into, theirs))
            files.update(file for (file,) in db.rows(compose("select distinct _file from {}", theirs)))
        return files

    def drop_resent(self, db: Session, table: Name, held: Sql, new: Name) -> set[int]:
        """Deletes the scrubbed rows that new ones repeat, which the upsert cannot see. Returns their loads."""
        files = set[int]()
        for place, condition in self.found_in(db, new) if self.key_parts else ():
            if parts := [name for name in self.row_key if name in place.columns]:
                rest = [name for name in self.row_key if name not in parts]
                query = render(
                    "pipeline/erasure/resent", held=held, new=new, is_theirs=condition, parts=parts, rest=rest
                )
                resent = db.step("resent", query)
                db.run(compose("delete from {} where rowid in (select _row from {})", table, resent))
                counts = dict(db.rows(compose("select _file, count(*) from {} group by 1", resent)))
                self.deleted.update(counts)
                files.update(counts)
        return files

    def without_values(self, reject: Sequence[object], load: Load) -> Sequence[object]:
        """A reject does not say whose it is, so those of files from before an erasure keep no value."""
        source, file, line, column, value, *rest = reject
        modified = dt.datetime.fromtimestamp((load.modified_ns or 0) / 1e9, dt.UTC).replace(tzinfo=None)
        words = re.split(r"""[\s,;|"']+""", str(value))
        names_member = any(
            hashlib.sha256((salt + word).encode()).hexdigest() in digests
            for _, salt, digests in self.places
            for word in words
        )
        is_old = min(load.loaded_at, modified) <= self.last_erased_at
        return (source, file, line, column, None, *rest) if is_old or names_member else reject
