"""Drafts the sources, and reads them as a run would."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from warehouse.engine.names import free_name, simplified
from warehouse.engine.render import Name, compose
from warehouse.engine.session import Session
from warehouse.errors import counted
from warehouse.intake.batch import InputFile
from warehouse.intake.opener import Opener
from warehouse.intake.read import infer_columns, read_source
from warehouse.intake.sniffer import FileStructure
from warehouse.pipeline.loads.file_dates import file_dates
from warehouse.pipeline.loads.order import parse_name
from warehouse.pipeline.loads.overlap import overlaps
from warehouse.project.sources import Column, FileFormat, Source
from warehouse.project.validate import WORKING_COLUMNS
from warehouse.scaffold.init import words
from warehouse.scaffold.init.draft import CHECK, Entry
from warehouse.scaffold.init.files import SourceFiles, patterns
from warehouse.scaffold.init.tables import Table, profile
from warehouse.star.upsert import SourceRows, UpsertRule

MONEY = (words.PRICE, words.AMOUNT, words.DISCOUNT, words.CHARGE, words.COST)


def sniff_files(db: Session, paths: Sequence[Path], file_format: FileFormat) -> dict[Path, FileStructure]:
    with closing(Opener(db, file_format)) as opener:
        return {path: opener.open(InputFile(0, path, str(path))).structure for path in paths}


def declare(db: Session, group: SourceFiles, project: Path, file_format: FileFormat) -> tuple[Entry, list[str]]:
    """A source's declaration, and notes on what had to be guessed."""
    inferred, notes = infer_columns(db, group.distinct_paths, file_format)
    paths = patterns(group.paths, project)
    entry, columns = Entry(), Entry()
    warning = f"{CHECK}a pattern would also match files that were not given, so later exports are not picked up."
    entry.set("path", paths if paths[1:] else paths[0], "" if "*" in "".join(paths) else warning)
    entry.settings |= file_format.model_dump(exclude_defaults=True) | ({} if group.has_header else {"header": False})
    entry.set("columns", columns)
    simple_names = {header: simplified(re.sub(r"_\d+$", "", header)) for header in inferred}  # Total, total and Total_2
    name_counts = Counter(simple_names.values())
    for header, column in inferred.items():
        name = free_name(_name_for(header), {*columns.settings, *WORKING_COLUMNS})
        settings: dict[str, Any] = {"type": _widened_type(name, column)}
        if simplified(name) != simplified(header) or name_counts[simple_names[header]] > 1:
            settings["from"] = header
        if column.optional:
            settings["optional"] = True
        own = [note for note in notes if note.startswith(f"Column {header} ")]
        notes = [note for note in notes if note not in own]
        is_label = words.is_code(name) or words.is_identifier(name)
        comment = CHECK + own[0].replace(f"Column {header}", "it", 1) if own and not is_label else ""
        columns.set(name, settings if len(settings) > 1 else settings["type"], comment)
    return entry, notes


def read(db: Session, group: SourceFiles, entry: Entry) -> tuple[Table, list[str]]:
    """Reads a source's files, numbered in the order in which a run would load them."""
    paths = {str(path): path for path in group.distinct_paths}
    dates = file_dates(paths, order_matters=False)
    labels = sorted(paths, key=lambda label: (dates[label] or dt.date.min, parse_name(label).sort_key))
    files = [InputFile(id, paths[label], label, dates[label]) for id, label in enumerate(labels)]
    source = Source.parse({**entry.settings, "columns": entry.settings["columns"].settings})
    batch = read_source(db, source, files)
    if rejected := sum(counts.rejected for counts in batch.row_counts.values()):
        entry.comments["max_rejects"] = f"{CHECK}{counted(rejected, 'row')} cannot be read, and will be rejected."
    else:
        entry.settings.pop("max_rejects", None)
    profiles = profile(db, batch.rows, source.columns)
    is_dated = len(set(dates.values()) - {None}) == len(files) > 1
    return Table(group.name, entry, batch.rows, db.count(batch.rows), len(files), profiles, is_dated), batch.notes


def retype(table: Table, name: str, kind: str) -> None:
    columns = table.entry.settings["columns"].settings
    columns[name] = {**columns[name], "type": kind} if isinstance(columns[name], Mapping) else kind


def retype_numeric_dates(db: Session, table: Table) -> bool:
    """Retypes as dates the integer columns such as order_date that hold only YYYYMMDD. True if there were any."""
    query = "select bool_and(try_strptime({0}::varchar, '%Y%m%d') is not null) from {1} where {0} is not null"
    dates = [
        name
        for name, each in table.profiles.items()
        if name in words.DATE and each.column.type == "integer" and not each.is_identifier and each.non_null
        if each.minimum >= 19000101 and db.value(compose(query, Name(name), table.rows))
    ]
    for name in dates:
        retype(table, name, "date")
    return bool(dates)


def declare_overlap(db: Session, table: Table) -> None:
    """Declares how to handle files that overlap in a source with no key, which would otherwise stop a run."""
    found = overlaps(db, table.profiles, table.time, range(table.files), table.rows) if table.files > 1 else []
    if not found:
        return
    repeated = f"files repeat {counted(sum(each.repeated for each in found), 'row')} of each other"
    if replace_by := table.time and _lossless_replace_by(db, table, table.time):
        table.entry.set("replace_by", replace_by, f"These {repeated}, so a later one replaces the time it covers.")
    else:
        warning = f"{CHECK}these {repeated}, and all are counted. To count them once, set a key or replace_by."
        table.entry.set("overlap", "keep", warning)


def _lossless_replace_by(db: Session, table: Table, time: str) -> str | None:
    """The `replace_by` setting, if trying it on a copy of the rows keeps every distinct row."""
    with db.scope():
        rows = db.step("rows", compose("from {}", table.rows))
        ranks = db.step("ranks", compose("select distinct _file, _file as _rank, true as is_live from {}", rows))
        superseded = db.step("superseded", compose("from {} limit 0", rows))
        rule = UpsertRule([], replaced_time=time, whole_days=db.columns(rows)[time] == "DATE")
        stored = SourceRows(db, rows, None, superseded, list(table.profiles), ranks, rule)
        upserted = stored.upsert(rows)
        if stored.changed_by_others(range(table.files), rows):
            return None
        return "part_day" if upserted.enclosed else "day"


def _name_for(header: str) -> str:
    """A column name for a header, avoiding those that the star reserves, such as customer_key."""
    name = words.snake(header) or "column"
    if name.endswith("_key"):
        return f"{name.removesuffix('_key')}_id"
    return name if name != "is_inferred" else "inferred"


def _widened_type(name: str, column: Column) -> str:
    """A type that will hold later values too: decimals for whole prices, text for numeric postcodes."""
    if column.type == "integer" and words.is_code(name):
        return "text"
    is_count = words.is_identifier(name) or name in words.QUANTITY or name in words.NOT_A_MEASURE
    min_scale = 2 if not is_count and any(name in each for each in MONEY) else 4 if column.scale else 0
    if column.scale is not None and column.scale < min_scale:
        return f"decimal({38 if column.type.startswith('decimal(38') else 18},{min_scale})"
    return column.type
