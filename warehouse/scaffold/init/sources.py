"""Drafts the sources, and reads them as a run would."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from warehouse.engine.names import free_name, simplified
from warehouse.engine.render import compose, render
from warehouse.engine.session import Session
from warehouse.errors import DataError, counted
from warehouse.intake.batch import InputFile
from warehouse.intake.read import infer_columns, read_source
from warehouse.pipeline.loads.file_dates import file_dates
from warehouse.pipeline.loads.order import parse_name
from warehouse.pipeline.loads.overlap import Overlap, overlaps
from warehouse.project.sources import FileFormat, Source
from warehouse.project.validate import WORKING_COLUMNS
from warehouse.scaffold.init import column_types, words
from warehouse.scaffold.init.draft import CHECK, Entry
from warehouse.scaffold.init.files import SourceFiles, patterns
from warehouse.scaffold.init.tables import Table, profile
from warehouse.star.upsert import SourceRows, UpsertRule


def draft_source(db: Session, group: SourceFiles, project: Path, settings: Mapping[str, object]) -> Table:
    """Declares a source, and reads it. What is in doubt about a column becomes a comment on it."""
    file_format = FileFormat.parse({**group.settings, **settings})
    entry, headers, notes = _declare(db, group, project, file_format)
    table = inferred = read(db, group, entry)
    for name in inferred.profiles:
        table = _with_best_guess(db, group, table, name)
    for name, header in headers.items():
        is_retyped = table.profiles[name].column != inferred.profiles[name].column
        is_label = words.is_code(name) or words.is_identifier(name)
        for note in _take(notes, f"Column {header} stays text"):
            if not is_retyped and not is_label:
                table.columns.mark(name, f"it stays text{note}")
        for note in _take(table.notes, f"Column {name} "):
            table.columns.mark(name, f"it {note}")
        doubt = column_types.doubt_about(db, table, name) or column_types.assumption(table, name, header, group.sample)
        if doubt and name not in table.columns.comments:
            table.columns.mark(name, doubt)
    table.notes += notes
    return table


def read(db: Session, group: SourceFiles, entry: Entry) -> Table:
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
    count = db.count(batch.rows)
    return Table(group.name, entry, batch.rows, count, len(files), profiles, is_dated, rejected, batch.notes)


def set_column(entry: Entry, name: str, settings: Mapping[str, Any]) -> None:
    """Adds settings to a column of a source, or adds the column."""
    columns = entry.settings["columns"].settings
    earlier = columns.get(name, {})
    merged = {**(earlier if isinstance(earlier, Mapping) else {}), **settings}
    columns[name] = merged if len(merged) > 1 else merged["type"]


def _declare(
    db: Session, group: SourceFiles, project: Path, file_format: FileFormat
) -> tuple[Entry, dict[str, str], list[str]]:
    """A source's declaration, the header of each column, and notes on what had to be guessed."""
    inferred, notes = infer_columns(db, group.distinct_paths, file_format)
    paths = patterns(group.paths, project)
    entry, headers = Entry(), dict[str, str]()
    warning = f"{CHECK}a pattern would also match files that were not given, so later exports are not picked up."
    entry.set("path", paths if paths[1:] else paths[0], "" if "*" in "".join(paths) else warning)
    entry.settings |= file_format.model_dump(exclude_defaults=True) | {"columns": Entry()}
    if group.doubt:
        entry.mark("sheet" if "sheet" in entry.settings else "member", group.doubt)
    simple_names = {header: simplified(re.sub(r"_\d+$", "", header)) for header in inferred}  # Total, total and Total_2
    name_counts = Counter(simple_names.values())
    for header, column in inferred.items():
        name = free_name(_name_for(header), {*headers, *WORKING_COLUMNS})
        settings: dict[str, Any] = {"type": column_types.widened_type(name, column, group.sample.get(header, []))}
        if simplified(name) != simplified(header) or name_counts[simple_names[header]] > 1:
            settings["from"] = header
        if column.optional:
            settings["optional"] = True
        set_column(entry, name, settings)
        headers[name] = header
    return entry, headers, notes


def _with_best_guess(db: Session, group: SourceFiles, table: Table, name: str) -> Table:
    """The table, read again with the first guess at a column's type that rejects no row."""
    for guess in column_types.guesses(db, table, name):
        entry = deepcopy(table.entry)
        for column, settings in guess.columns.items():
            set_column(entry, column, settings)
        try:
            retyped = read(db, group, entry)
        except DataError:
            continue
        if retyped.rejected <= table.rejected:
            db.drop(table.rows)
            if guess.doubt:
                retyped.columns.mark(name, guess.doubt)
            return retyped
        db.drop(retyped.rows)
    return table


def _take(notes: list[str], start: str) -> list[str]:
    """Removes the notes that start so, and gives the rest of each."""
    taken = [note for note in notes if note.startswith(start)]
    notes[:] = [note for note in notes if note not in taken]
    return [note.removeprefix(start) for note in dict.fromkeys(taken)]


def overlaps_in(db: Session, table: Table) -> list[Overlap]:
    return overlaps(db, table.profiles, table.time, range(table.files), table.rows) if table.files > 1 else []


def declare_overlap(db: Session, table: Table, basket: str | None) -> None:
    """Declares how to handle files that overlap in a source with no key, which would otherwise stop a run."""
    if found := overlaps_in(db, table):
        repeated = f"files repeat {counted(sum(each.repeated for each in found), 'row')} of each other"
    elif basket and table.time and _has_basket_in_two_files(db, table, basket, table.time):
        repeated = f"files have the same {basket} at the same time"
    else:
        return
    if replace_by := table.time and _lossless_replace_by(db, table, table.time, basket):
        table.entry.set("replace_by", replace_by, f"These {repeated}, so a later one replaces the time it covers.")
    elif found:
        advice = "To count them once, set a key or replace_by. If the repeats are real, set this to keep."
        table.entry.set("overlap", "stop", f"{CHECK}these {repeated}, so runs stop. {advice}")


def _has_basket_in_two_files(db: Session, table: Table, basket: str, time: str) -> bool:
    """By the day alone, two tills may well have the same receipt."""
    if table.files < 2 or table.profiles[time].column.type == "date":
        return False
    return table.varies(db, [basket, time], ["_file"])


def _lossless_replace_by(db: Session, table: Table, time: str, basket: str | None) -> str | None:
    """The `replace_by` setting, if trying it on a copy of the rows keeps every distinct row, or every basket whole."""
    with db.scope():
        rows = db.step("rows", compose("from {}", table.rows))
        ranks = db.step("ranks", compose("select distinct _file, _file as _rank, true as is_live from {}", rows))
        superseded = db.step("superseded", compose("from {} limit 0", rows))
        rule = UpsertRule([], replaced_time=time, whole_days=db.columns(rows)[time] == "DATE")
        stored = SourceRows(db, rows, None, superseded, list(table.profiles), ranks, rule)
        upserted = stored.upsert(rows)
        if stored.changed_by_others(range(table.files), rows) and (
            not (basket and table.has_no_nulls(basket))
            or db.value(render("scaffold/lost_lines", before=table.rows, after=rows, basket=basket))
        ):
            return None
        return "part_day" if upserted.enclosed else "day"


def _name_for(header: str) -> str:
    """A column name for a header, avoiding those that the star reserves, such as customer_key."""
    name = words.snake(header) or "column"
    if name.endswith("_key"):
        return f"{name.removesuffix('_key')}_id"
    return name if name != "is_inferred" else "inferred"
