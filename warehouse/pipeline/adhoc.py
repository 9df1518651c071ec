"""One-off mining: of a table, a query, a file or a Python object."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

from warehouse.engine import parse
from warehouse.engine.frames import share_rows
from warehouse.engine.progress import Progress
from warehouse.engine.render import Name, Sql, compose
from warehouse.engine.script import Heading
from warehouse.engine.session import Session
from warehouse.errors import OptionError, UsageError, suggest
from warehouse.mining import on_spark, registry, udfs
from warehouse.mining.method import Options, Result
from warehouse.pipeline.jobs import hierarchies, job_for
from warehouse.project.calendar import Calendar
from warehouse.project.declaration import NAMES_TABLE
from warehouse.project.settings import SparkSettings
from warehouse.project.sources import WORKBOOK_SUFFIXES, FileFormat
from warehouse.state import store
from warehouse.state.records import FACT, Records

if TYPE_CHECKING:
    from warehouse.engine.spark.session import SparkSession

DATA_SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".gz", ".parquet", ".jsonl", ".ndjson", ".zip", *WORKBOOK_SUFFIXES}


@dataclass(frozen=True)
class Mined:
    method: str
    options: Options
    source: Name  # the input, before `where`
    result: Result
    spark_script: list[Sql] | None = None  # if it ran on Spark

    def query(self, side: str | None) -> Sql:
        """The main result, or the side result of that name."""
        if side is None:
            return self.result.main
        if side not in self.result.sides:
            raise OptionError("result", f'{self.method} gives no "{side}". {suggest(side, self.result.sides)}')
        return self.result.sides[side]


def is_file(source: object) -> bool:
    """Whether FROM means a file, or `-` for standard input."""
    if not isinstance(source, str):
        return isinstance(source, PathLike)
    if source == "-" or (os.path.exists(source) and not os.path.isdir(source)):  # noqa: PTH110, PTH112
        return True
    return Path(source).suffix.lower() in DATA_SUFFIXES


def mine(
    db: Session,
    name: str,
    source: object,
    settings: Mapping[str, object],
    progress: Progress,
    calendar: Calendar,
    on: SparkSettings | None = None,
    *,
    records: Records | None = None,
) -> Mined:
    """Mines `source`. Settings that the method does not know may say how a file is written.

    `on` is the Spark cluster that does the work, if DuckDB is not to. `records` are those of a run in progress.
    """
    method = registry.method(name)
    others = {
        option: settings[option]
        for option in method.options.settings_marked(NAMES_TABLE)
        if settings.get(option) is not None
    }
    settings = {**settings, **{option: option for option, table in others.items() if not isinstance(table, str)}}
    file_options = FileFormat.model_fields.keys() - method.options.model_fields.keys() if is_file(source) else set()
    options = method.options.parse({key: value for key, value in settings.items() if key not in file_options})
    file_format = FileFormat.parse({key: value for key, value in settings.items() if key in file_options})
    if on:
        on_spark.check(name, options)
    with progress.working_on(name):
        cluster, table = _connect(db, on, source) if on else (None, None)
        records = store.read_records(db, FACT) if records is None else records
        unread: list[str] = []
        if not table:
            table, unread = _read(db, source, file_format, options.needs_column(hierarchies(records)), progress)
            db.script += [Heading(f"Mine: {name}")] if is_file(source) else []
        job = job_for(db, options, table, records, progress, calendar)
        job = replace(job, columns={**job.columns, **dict.fromkeys(unread, "VARCHAR")})  # for suggestions in errors
        job = replace(
            job, tables={key: _read(db, each, file_format, bool, progress)[0] for key, each in others.items()}
        )
        result = on_spark.mine(cluster, method, job, options) if cluster else method(job, options)
    return Mined(name, options, table, result, cluster.script if cluster else None)


def _connect(db: Session, settings: SparkSettings, source: object) -> "tuple[SparkSession, Name | None]":
    """The cluster, and FROM as a table unless DuckDB is to read it."""
    from warehouse.pipeline import spark

    cluster = spark.connect(db, settings, Path())
    query = _for_spark(db, source)
    return cluster, spark.source(cluster, query, Path()) if query else None


def _for_spark(db: Session, source: object) -> Sql | None:
    """FROM as a query, unless it is a Python object or a text file, which DuckDB reads."""
    from warehouse.project.marts import is_parquet

    if not isinstance(source, str | PathLike):
        return None
    text = str(fspath(source))
    table, is_folder = parse.table_name(text), os.path.isdir(text)  # noqa: PTH112 (Path fails on a long SELECT)
    if is_file(source) and not is_folder and not text.lower().endswith(".parquet"):
        return None
    if is_parquet(text) or (is_folder and not (table and db.exists(table))):
        return compose("select * from {}", text if is_parquet(text) else f"./{text}")
    return compose("select * from {}", table) if table else _select(db, text)


def existing(db: Session, table: Name) -> Name:
    if not db.exists(table):
        query = "select table_schema || '.' || table_name from information_schema.tables where table_catalog <> 'temp'"
        tables = db.rows(Sql(query))
        raise UsageError(f'There is no table or file "{table}". {suggest(str(table), (row[0] for row in tables))}')
    return table


def _read(
    db: Session, source: object, file_format: FileFormat, is_needed: Callable[[str], bool], progress: Progress
) -> tuple[Name, list[str]]:
    """Any kind of input as a table, and the columns of a file that were left unread."""
    if not isinstance(source, str | PathLike):
        return source if isinstance(source, Name) else share_rows(db, "input", source), []
    text = str(fspath(source))
    if not is_file(source):
        table = parse.table_name(text)
        return existing(db, table) if table else db.view("input", _select(db, text)), []
    from warehouse.intake.read import read_file

    db.script.append(Heading("Read the file"))
    table, notes, unread = read_file(db, Path(text), file_format, is_needed)
    for note in notes:
        progress.say(note)
    return table, unread


def _select(db: Session, text: str) -> Sql:
    udfs.register_for(db, text)
    try:
        return parse.select(text)
    except parse.SqlError as error:
        raise UsageError(f"FROM is not a table, a file or a SELECT: {error}") from None
