from pathlib import Path

import pytest

from warehouse.engine.render import compose
from warehouse.engine.session import Session
from warehouse.intake.batch import InputFile
from warehouse.intake.read import read_file, read_source
from warehouse.project.sources import FileFormat, Source


@pytest.fixture
def db(tmp_path):
    session = Session(spill=tmp_path / "spill")
    yield session
    session.close()


@pytest.fixture
def file(tmp_path):
    """Gives a path as it is, and writes text or bytes to a new file."""

    def file(content, name="1.csv"):
        if isinstance(content, Path):
            return content
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return file


@pytest.fixture
def read(db, file):
    """Reads files as one source, and gives the batch."""

    def read(columns, *contents, key=(), learned=None, date=None, may_lack=(), **settings):
        paths = [file(content, f"{number}.csv") for number, content in enumerate(contents, 1)]
        files = [InputFile(id, path, path.name, date, frozenset(may_lack)) for id, path in enumerate(paths, 1)]
        source = Source.parse({"path": "*.csv", "columns": columns, **settings})
        batch = read_source(db, source, files, key=key, learned=learned)
        assert list(db.columns(batch.rows)) == [*source.output, "_file"]
        return batch

    return read


@pytest.fixture
def rows(db):
    return lambda batch: db.rows(compose("select * exclude (_file) from {}", batch.rows))


@pytest.fixture
def load(read, rows):
    """Reads files as one source, and gives the rows."""
    return lambda *arguments, **settings: rows(read(*arguments, **settings))


@pytest.fixture
def undeclared(db, file):
    """Reads a file as `warehouse mine` does, and gives its types, rows and notes."""

    def undeclared(content, **settings):
        table, notes, _ = read_file(db, file(content), FileFormat.parse(settings))
        return db.columns(table), db.rows(compose("select columns(*)::varchar from {}", table)), notes

    return undeclared
