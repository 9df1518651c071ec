"""Drafts a project from the user's own files."""

import shlex
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from warehouse.engine.progress import Progress
from warehouse.engine.session import Session, translate_sql_errors
from warehouse.errors import DataError, UsageError, counted
from warehouse.pipeline.cache import DECLARATIONS
from warehouse.pipeline.files import matching
from warehouse.project.settings import Settings
from warehouse.project.sources import FileFormat
from warehouse.scaffold.init import files, keys, parts, sources
from warehouse.scaffold.init.draft import CHECK, Draft, Entry
from warehouse.scaffold.init.facts import Fact
from warehouse.scaffold.init.files import SourceFiles
from warehouse.scaffold.init.first_lines import fill_order_fields
from warehouse.scaffold.init.mart import MART, draft_mart
from warehouse.scaffold.init.star import draft_star
from warehouse.scaffold.init.tables import Table

SETTINGS = "warehouse.yml"
ETL_HEADING = (
    "Drafted by `warehouse init`, and yours to edit. Keys and references hold on all rows of the files it read. "
    'A comment that opens with "Check" marks what the data does not prove.'
)
FIRST_QUERIES = {
    "rules": f"select antecedent_text, consequent_text, count, confidence, lift from {MART}.rules limit 10",
    "segments": f"from {MART}.segments_centers",
}


def init_project(directory: Path, paths: Sequence[Path], progress: Progress, settings: Mapping[str, object]) -> str:
    """Writes the project, and returns a summary of it. `settings` are file format settings, such as the delimiter."""
    file_format, draft = FileFormat.parse(settings), Draft()
    with translate_sql_errors():
        _require_free(directory)
        project_settings = Settings.read(directory)
        with closing(project_settings.session()) as db:
            found = parts.find_parts(db, files.expand(paths), file_format)
        if not (directory / SETTINGS).exists() and (zone := file_format.timezone or parts.time_zone(found)):
            doubt = f"{CHECK}it fits the offsets in the files, so days begin and end as they do there."
            draft.settings.set("timezone", zone, "" if file_format.timezone else doubt)
            project_settings = Settings.parse(draft.settings.settings)
        with closing(project_settings.session()) as db:
            tables = _read_tables(db, files.group_into_sources(found), directory, settings, draft, progress)
            with progress.working_on("Drafting the star"):
                facts = draft_star(db, tables, draft)
                draft_mart(db, facts, draft)
        _write(directory, draft)
    for note in dict.fromkeys(draft.notes):
        progress.say(note)
    return _summary(directory, draft, facts)


def _require_free(directory: Path) -> None:
    if directory.exists() and not directory.is_dir():
        raise UsageError(f"{directory} is a file. Name the project's folder first: warehouse init DIR --from FILE…")
    taken = [name for pattern in DECLARATIONS[1:] for name in matching(directory, pattern)]
    if taken:
        raise UsageError(f"{directory} has {taken[0]} already, and init overwrites nothing. Name a new folder.")


def _read_tables(
    db: Session,
    groups: list[SourceFiles],
    directory: Path,
    settings: Mapping[str, object],
    draft: Draft,
    progress: Progress,
) -> list[Table]:
    """Declares and reads each source, and finds the keys and the references between them."""
    tables: dict[str, Table] = {}
    for group in groups:
        with progress.working_on(f"Reading {group.name}"):
            table = sources.draft_source(db, group, directory, settings)
        draft.notes += table.notes
        if table.count:
            tables[group.name] = table
            warning = f"{CHECK}these files have the same columns, so they are added up, though their names differ."
            draft.sources.set(group.name, table.entry, warning if group.names_differ else "")
        else:
            draft.notes.append(f"Left out {group.label}: it has no rows to go by.")
    if not tables:
        raise DataError("None of these files has a row, so there is nothing to draft a project from.")

    with progress.working_on("Finding keys"):
        while True:
            for table in tables.values():
                keys.find_key(db, table, list(tables.values()))
            keys.find_references(db, list(tables.values()))
            if not (mismatched := keys.mismatched(tables.values())):
                break
            for table, column in mismatched:
                sources.set_column(table.entry, column, {"type": "text"})
            for group in groups:
                if any(table.name == group.name for table, _ in mismatched):
                    db.drop(tables[group.name].rows)
                    tables[group.name] = sources.read(db, group, tables[group.name].entry)
        for table in tables.values():
            fill_order_fields(db, table, draft)
    return list(tables.values())


def _write(directory: Path, draft: Draft) -> None:
    texts = {"etl/star.yml": draft.etl.as_yaml(ETL_HEADING)}
    texts |= {name: f"{query}\n" for name, query in draft.queries.items()}
    if draft.settings.settings:
        texts[SETTINGS] = draft.settings.as_yaml("The settings of this project.")
    if draft.models.settings:
        mart = Entry({"kind": "dependent", "models": draft.models})
        texts[f"marts/{MART}/mart.yml"] = mart.as_yaml("A first look at the data.")
    for name, text in texts.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        with (directory / name).open("x", encoding="utf-8") as file:
            file.write(text)


def _summary(directory: Path, draft: Draft, facts: list[Fact]) -> str:
    lines = [f"Drafted {directory / 'etl' / 'star.yml'} from {counted(len(draft.sources.settings), 'source')}."]
    for fact in facts:
        by = [*(["date"] if fact.time else []), *(name for name, role in fact.roles.items() if role.dimension)]
        measures = ", ".join(fact.measures.settings) or "rows"
        lines.append(f"  core.{fact.name}: {measures}{' by ' if by else ''}{', '.join(by)}")
    lines += [f"  {MART}.{name}" for name in draft.models.settings]
    if doubts := [*draft.settings.doubts(), *draft.etl.doubts(), *draft.models.doubts("models.")]:
        lines += ["", "Check what the data does not prove:", *(f"  {doubt}" for doubt in doubts)]
    queries = [FIRST_QUERIES[name] for name in draft.models.settings] or [f'from core."{facts[0].name}"']
    steps = [f"cd {shlex.quote(str(directory))}", "warehouse run"]
    steps += [*(f"warehouse sql {shlex.quote(query)}" for query in queries), "warehouse report"]
    return "\n".join([*lines, "", "Next:", *(f"  {step}" for step in steps)])
