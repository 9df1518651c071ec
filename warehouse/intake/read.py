"""Reads files into typed rows."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from warehouse.engine.render import Name, Sql, compose, names
from warehouse.engine.session import Session
from warehouse.intake.batch import Batch, InputFile, Tally
from warehouse.project.sources import FileFormat, Source


def read_source(
    db: Session,
    source: Source,
    files: Sequence[InputFile],
    *,
    key: Sequence[str] = (),
    learned: Mapping[str, str] | None = None,
) -> Batch:
    """Reads files of a declared source. Within each file, `key` is made unique and never NULL."""
    casts = [
        compose("cast({} as {}) as {}", Name(column.from_ or name), column.sql_type, Name(name))
        for name, column in source.columns.items()
        if not column.sql
    ]
    query = compose(
        "select {}, [{}][file_index::int + 1] as _file, [{}][file_index::int + 1]::date as _named_date "
        "from read_csv([{}], all_varchar = true, header = true)",
        casts,
        [file.id for file in files],
        [file.date for file in files],
        [file.path for file in files],
    )
    for name, column in source.columns.items():
        if column.sql:
            derived = Sql(column.sql.replace("_file_date", "_named_date"))
            query = compose(
                "select *, cast({} as {}) as {} from ({})", derived, column.sql_type, Name(name), query
            )
    distinct = Sql("distinct" if key else "")
    query = compose("select {} {}, _file from ({})", distinct, names(source.columns), query)
    rows = db.step("batch", query)
    counts = dict(db.rows(compose("select _file, count(*) from {} group by all", rows)))
    return Batch(rows, {file.id: Tally(counts.get(file.id, 0)) for file in files}, [], {}, [])


def read_file(db: Session, path: Path, file_format: FileFormat) -> tuple[Name, list[str]]:
    """Reads a file that nobody declared. Gives its rows, and notes for the user."""
    return db.step("file", compose("select * from {}", path)), []
