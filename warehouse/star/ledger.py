"""A source's rows, by file. A later file supersedes an earlier one's keys or days, and nothing is thrown away.

A row is live if its file is live and no later live file has its key or its day. That depends only
on which files are loaded, so any order of loading and unloading ends in the same rows.
"""

from collections.abc import Collection
from dataclasses import dataclass, field

from warehouse.engine.render import Name, Sql, compose, names, render
from warehouse.engine.session import Session


@dataclass
class Settled:
    """What a change of files comes to."""

    thinned: set[int] = field(default_factory=set)  # files that have lost live rows
    revived: set[int] = field(default_factory=set)  # files that may have regained some


@dataclass(frozen=True)
class Ledger:
    db: Session
    table: Name  # holds the live rows: a staging table, or the fact that the source feeds
    live: Sql | None  # those rows with the source's columns, `_file` and `_row`; None if there are none yet
    superseded: Name  # all other rows
    columns: list[str]
    files: Sql  # as in star/file_order
    key: list[str]
    replaced_day: str | None

    def remove(self, files: Collection[int]) -> None:
        """Deletes all rows of some files."""
        for table in (self.superseded, *([self.table] if self.live else [])):
            self.db.run(compose("delete from {} where _file in ({})", table, files))

    def retire(self, files: Collection[int]) -> None:
        """Supersedes all rows of some files."""
        self._supersede(compose("_file in ({})", files))

    def settle(self, new: Name, *, revive: bool) -> Settled:
        """Decides between new rows and those here, and leaves in `new` those that have become live.

        After files have gone, `revive` reopens the old contests.
        """
        db = self.db
        files = db.step("live_files", compose("select _file, _rank from ({}) where is_live", self.files))
        settled = Settled()
        if revive:
            of_live_files = compose("from {} where _file in (select _file from {})", self.superseded, files)
            settled.revived = self._files(of_live_files)
            db.run(compose("insert into {} by name select * {}", new, of_live_files))
            db.run(compose("delete {}", of_live_files))
        self._set_aside(new, compose("_file in (select _file from ({}) where not is_live)", self.files))
        if not (self.key or self.replaced_day) or db.count(files) < 2:
            return settled

        candidates = self._with_day(compose("select *, rowid as _row from {}", new))
        live = self.live and self._with_day(self.live)
        holders = [self._with_day(compose("from {}", self.superseded)), *([live] if live else [])]
        contests = []
        for slot in filter(None, (self.key, ["_day"] if self.replaced_day else [])):
            query = render("star/contested", slot=slot, candidates=candidates, holders=holders, files=files)
            if db.count(table := db.step("contested", query)):
                contests.append({"slot": slot, "table": table})
        if contests:
            beaten = db.step("beaten", render("star/beaten", rows=candidates, contests=contests, files=files))
            self._set_aside(new, compose("rowid in (from {})", beaten))
        if contests and live:
            beaten = db.step("beaten", render("star/beaten", rows=live, contests=contests, files=files))
            settled.thinned = self._files(compose("from {} where rowid in (from {})", self.table, beaten))
            if settled.thinned:
                self._supersede(compose("_row in (from {})", beaten))
        return settled

    def _supersede(self, condition: Sql) -> None:
        if self.live:
            chosen = compose("from ({}) where {}", self.live, condition)
            kept = names([*self.columns, "_file"])
            self.db.run(compose("insert into {} by name select {} {}", self.superseded, kept, chosen))
            self.db.run(compose("delete from {} where rowid in (select _row {})", self.table, chosen))

    def _set_aside(self, new: Name, condition: Sql) -> None:
        if self.db.run(compose("insert into {} by name from {} where {}", self.superseded, new, condition)):
            self.db.run(compose("delete from {} where {}", new, condition))

    def _with_day(self, rows: Sql) -> Name:
        day = self.replaced_day and Name(self.replaced_day)
        return self.db.view("entrants", compose("select *, cast({} as date) as _day from ({})", day, rows))

    def _files(self, from_clause: Sql) -> set[int]:
        return {file for (file,) in self.db.rows(compose("select distinct _file {}", from_clause))}
