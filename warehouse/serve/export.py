"""Writes a warehouse's tables into a folder, as Parquet or CSV.

A manifest there lists the files that exports wrote. Only those are ever replaced or deleted.
"""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, get_args

from warehouse.engine.render import Name, compose, names, render
from warehouse.engine.session import Session, translate_sql_errors
from warehouse.errors import OptionError, UsageError, suggest
from warehouse.serve import files

MANIFEST = ".lodestar-export.json"

Format = Literal["parquet", "csv"]
Partition = Literal["year", "month", "day", "none"]
LEVELS = {"year": ["year"], "month": ["year", "month"], "day": ["year", "month", "day"], "none": []}

Manifest = dict[str, str]  # for each file, relative to the folder, the table that it holds


@dataclass(frozen=True)
class Exported:
    table: str
    rows: int
    files: int
    path: str  # a file, or a folder of partitions; relative to the export's folder


def export(
    db: Session,
    directory: str | PathLike[str],
    *,
    select: str | Iterable[str] = (),
    format: Format = "parquet",
    partition: Partition = "month",
) -> list[Exported]:
    """Writes the core and the marts, or the schemas, tables and views in `select`.

    The folder changes only once every file has been written.
    """
    for option, value, choices in (("format", format, Format), ("partition", partition, Partition)):
        if value not in get_args(choices):
            raise OptionError(option, f'"{value}" is not one of its choices. {suggest(value, get_args(choices))}')
    folder, wanted = Path(directory), [select] if isinstance(select, str) else list(select)
    with translate_sql_errors(f"Cannot export to {folder}"):
        tables = _selected_tables(db, wanted)
        if folder.is_file():
            raise UsageError(f"{folder} is a file. Name a folder to export to.")
        folder.mkdir(parents=True, exist_ok=True)
        earlier = _read_manifest(folder)
        with TemporaryDirectory(prefix=".exporting-", dir=folder) as temporary:
            draft, written, exported = Path(temporary), Manifest(), []
            for table in tables:
                path = _write(db, table, draft, format, LEVELS[partition])
                parts = sorted(path.rglob("*.parquet")) if path.is_dir() else [path]
                written |= {part.relative_to(draft).as_posix(): str(table) for part in parts}
                exported.append(Exported(str(table), db.count(table), len(parts), path.relative_to(draft).as_posix()))
            exported_tables = {*written.values(), *(() if wanted else earlier.values())}
            stale = [
                file for file in earlier.keys() - written if earlier[file] in exported_tables and file.endswith(format)
            ]
            _install_files(draft, folder, earlier, written, stale)
    return exported


def _selected_tables(db: Session, wanted: list[str]) -> list[Name]:
    everything = {Name(schema, name): is_default for schema, name, is_default in db.rows(render("serve/exportable"))}
    if not wanted:
        return [table for table, is_default in everything.items() if is_default]
    aliases: dict[str, list[Name]] = {}
    for table, is_default in everything.items():
        for alias in (str(table), *([table.parts[0]] if is_default or table.parts[0] == "staging" else [])):
            aliases.setdefault(alias.lower(), []).append(table)
    for name in wanted:
        if name.lower() not in aliases:
            choices = [alias for alias, tables in aliases.items() if tables[0].parts[0] != "meta"]
            raise OptionError("select", f'there is no schema or table "{name}". {suggest(name, choices)}')
    return list(dict.fromkeys(table for name in wanted for table in aliases[name.lower()]))


def _write(db: Session, table: Name, draft: Path, format: Format, levels: list[str]) -> Path:
    """Writes one table, and gives its file or its folder of partitions."""
    schema, name = map(_file_name, table.parts)
    (draft / schema).mkdir(exist_ok=True)
    rows = db.relation(compose("from {}", table))
    is_dated_fact = table.parts[0] == "core" and table.last.startswith("fact_") and "date_key" in rows.columns
    if not (format == "parquet" and levels and is_dated_fact and db.count(table)):
        path = draft / schema / f"{name}.{format}"
        files.SAVERS[path.suffix](rows, path)
        return path
    prefix = "date_"
    while any(prefix + level in map(str.lower, rows.columns) for level in levels):
        prefix = f"dim_{prefix}"
    path, by = draft / schema / name, names(prefix + level for level in levels)
    db.run(render("serve/partitioned", fact=table, columns=files.parquet_columns(rows), by=by, folder=path))
    return path


def _file_name(name: str) -> str:
    """Percent-encodes the characters that file systems refuse or treat as path separators."""
    return re.sub(r'^\.|[\x00-\x1f%/\\:*?"<>|=]', lambda match: f"%{ord(match[0]):02X}", name)


def _install_files(draft: Path, folder: Path, earlier: Manifest, written: Manifest, stale: list[str]) -> None:
    for file in sorted(written.keys() - earlier):
        if (folder / file).exists():
            raise UsageError(f"{folder / file} was not written by an export. Move it away, or choose another folder.")
    _write_manifest(folder, earlier | written)  # first, so that an interrupted export can be repeated
    for file in written:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (draft / file).replace(folder / file)
    for file in stale:
        (folder / file).unlink(missing_ok=True)
        with suppress(OSError):  # up to the first folder that still holds something
            for parent in Path(file).parents[:-1]:
                (folder / parent).rmdir()
    _write_manifest(folder, {file: earlier[file] for file in earlier.keys() - stale} | written)


def _read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    with suppress(ValueError):
        manifest = json.loads(path.read_bytes()) if path.exists() else {}
        if isinstance(manifest, dict) and not any(Path(file).anchor or ".." in Path(file).parts for file in manifest):
            return {file: str(table) for file, table in manifest.items()}
    raise UsageError(f"{path} is damaged, so it is not known which files an export wrote. Choose another folder.")


def _write_manifest(folder: Path, manifest: Manifest) -> None:
    with files.replacing(folder / MANIFEST) as draft:
        draft.write_text(json.dumps(manifest, indent=1, sort_keys=True), encoding="utf-8")
