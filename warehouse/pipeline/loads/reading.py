"""Hands a source's files to the intake, and records what became of their rows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from warehouse.engine.render import Name
from warehouse.engine.session import Session
from warehouse.errors import DataError, counted
from warehouse.intake.batch import InputFile
from warehouse.intake.read import read_source
from warehouse.pipeline.loads.plan import LoadPlan
from warehouse.project.sources import Source
from warehouse.state.loads import Load


@dataclass(frozen=True)
class Reading:
    rows: Name  # a scratch table
    loads: dict[int, Load]  # those that were read, with their counts
    rejects: list[tuple[object, ...]]  # rows of meta.rejects
    learned_formats: dict[str, str]
    notes: list[str]


def read_loads(
    db: Session,
    source: Source,
    plan: LoadPlan,
    key: Sequence[str],
    learned_formats: Mapping[str, str],
    may_lack: Mapping[int, Collection[str]],
) -> Reading:
    """Reads the loads that the plan says to. `may_lack` has, for each, the declared columns that it need not have."""
    chosen = [load for load in plan.after if load.file_id in plan.to_read]
    files = [
        InputFile(load.file_id, found.path, found.label, load.file_date, frozenset(may_lack[load.file_id]))
        for load in chosen
        for found in [plan.files[load.file_id]]
    ]
    batch = read_source(db, source, files, key=key, learned=learned_formats)
    read = {
        load.file_id: replace(
            load,
            rows_read=tally.read,
            rows_loaded=tally.loaded,
            rows_collapsed=tally.collapsed,
            rows_rejected=tally.rejected,
            missing_columns=tuple(tally.missing),
        )
        for load in chosen
        for tally in [batch.row_counts[load.file_id]]
    }
    notes = _notes_on_missing_columns(source, plan, read)
    if rejected := sum(load.rows_rejected for load in read.values()):
        notes.append(f"set aside {counted(rejected, 'row')}; see meta.rejects.")
    rejects = [(chosen[0].source, *reject, batch.file_ids[reject.file]) for reject in batch.rejects]
    return Reading(batch.rows, read, [*rejects], {**learned_formats, **batch.learned}, [*notes, *batch.notes])


def _notes_on_missing_columns(source: Source, plan: LoadPlan, read: Mapping[int, Load]) -> list[str]:
    """Raises if a new file lacks a column that an earlier one has."""
    loads = [read.get(load.file_id, load) for load in plan.after if load.has_rows]
    stored = {load.file_id for load in plan.before}
    notes = []
    for name, column in source.columns.items():
        lacking = [load for load in read.values() if name in load.missing_columns]
        if not lacking or column.optional:
            continue
        first = next((load for load in loads if name not in load.missing_columns), None)
        for load in lacking:
            if first and load.position > first.position and load.file_id not in stored:
                raise DataError(
                    f'{load.path} has no column "{column.headers(name)[0]}", though the earlier {first.path} has.\n'
                    f"In {source.origin / 'columns' / name}, list both names as `from` if it was renamed, "
                    "or declare it optional."
                )
        notes.append(f'column "{name}" is NULL in {counted(len(lacking), "earlier file")} without it.')
    return notes
