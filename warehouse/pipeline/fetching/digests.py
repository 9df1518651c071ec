"""Remembers a hash of each fetched row, so that the next fetch can tell which rows are new and which are gone.

Beside a row's digest stands a hash of its key, which leads to the row in the warehouse. A row that is not there has
none: it was rejected, erased, or too old.
"""

from dataclasses import dataclass
from pathlib import Path

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import DataError
from warehouse.intake.batch import InputFile
from warehouse.intake.read import read_source
from warehouse.pipeline.fetching.spool import DIGEST, read
from warehouse.pipeline.loads.reading import Reading
from warehouse.project.sources import Column, Source
from warehouse.state.aged import key_hash, key_text


def lacking(listing: Name, held: Name) -> Sql:
    """The digests in a listing whose rows have to be loaded."""
    return render("pipeline/fetching/lacking", listing=listing, held=held, digest=Name(DIGEST))


def unlisted(listing: Name, held: Name) -> Sql:
    """The held digests that a listing does not have."""
    return compose(
        "select digest from {} anti join (select {} as digest from {}) using (digest)", held, Name(DIGEST), listing
    )


@dataclass(frozen=True)
class Digests:
    """A source's table of digests in the draft."""

    db: Session
    table: Name
    source: Source
    key: list[str]

    def keyed(self, path: Path, label: str, reading: Reading) -> Name:
        """The digest of each row of a fetch that has just been read, with its key as the intake makes it."""
        columns = self.source.columns
        if not any(columns[name].sql for name in self.key):
            columns = {name: columns[name] for name in self.key}
        keys = self.source.model_copy(update={"columns": {**columns, DIGEST: Column.parse("integer")}})
        file = InputFile(0, path, label, may_lack=frozenset(columns))
        typed = read_source(self.db, keys, [file], learned=reading.learned_formats).rows
        query = render(
            "pipeline/fetching/keyed",
            file=read(path),
            typed=typed,
            digest=Name(DIGEST),
            key_hash=key_hash(self.key),
            key_text=key_text(self.key),
            rejected_lines=[line for _, _, line, *_ in reading.rejects],
        )
        return self.db.step("keyed", query)

    def replace(self, gone: Sql, new: Name, loaded: Name) -> Name:
        """Takes some digests out, and puts those of the `loaded` rows in. Returns the key hashes that are gone."""
        db, key = self.db, key_text(self.key)
        outdated = compose("from {} where digest in ({}) or digest in (select digest from {})", self.table, gone, new)
        before = db.step("outdated", compose("select key_hash {}", outdated))
        db.run(compose("delete {}", outdated))
        self._require_new_keys(new)
        db.run(render("pipeline/fetching/add_digests", table=self.table, new=new, loaded=loaded, key_text=key))
        return db.step("deleted_keys", compose("from {} anti join {} using (key_hash)", before, self.table))

    def forget_keys(self, but_of: Sql) -> None:
        """After an erasure, no hash may be left of a key that went."""
        query = "update {} set key_hash = null where key_hash not in (select {} from ({}))"
        self.db.run(compose(query, self.table, key_hash(self.key), but_of))

    def _require_new_keys(self, new: Name) -> None:
        """The intake sees a key's rows disagree only if they come in one fetch."""
        query = "select replace(key_text, chr(31), '\", \"') from {} semi join {} using (key_hash) order by all limit 1"
        if example := self.db.value(compose(query, new, self.table)):
            key = ", ".join(sorted(self.key))
            raise DataError(
                f'The key ({key}) "{example}" identifies several fetched rows, and they differ.\n'
                f"Correct them, or declare a key that tells them apart in {self.source.origin / 'key'}."
            )
