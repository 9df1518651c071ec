"""Hands a source's files to the intake, and records what became of their rows."""

from typing import TYPE_CHECKING

from warehouse.engine.render import Name
from warehouse.errors import DataError, counted
from warehouse.intake.batch import InputFile
from warehouse.intake.read import read_source
from warehouse.pipeline import meta
from warehouse.pipeline.files import FilePlan
from warehouse.pipeline.meta import Load
from warehouse.pipeline.step import Run
from warehouse.pipeline.summary import Loaded

if TYPE_CHECKING:
    from warehouse.pipeline.sources import SourceStep


def read_loads(run: Run, step: "SourceStep", plan: FilePlan, reread: list[Load]) -> Name:
    """The rows of the new loads and of `reread`, in a scratch table. Fills in the loads' counts."""
    db, source, memory = run.db, step.source, run.memory(step.name)
    loads = sorted([*reread, *plan.new], key=lambda load: load.rank)
    if not loads:
        return read_source(db, source, []).rows

    may_lack = _may_lack(run, step, plan)
    files = []
    for load in loads:
        found = plan.file_of(load)
        assert found
        stamp = found.stat[0], found.stat[1]
        files.append(InputFile(load.file_id, found.path, found.label, load.file_date, may_lack[load.file_id], stamp))
    learned = None if run.is_redeclared(step, "format") else memory.get("learned")
    batch = read_source(db, source, files, key=step.row_key, learned=learned)
    memory["learned"] = {**(learned or {}), **batch.learned}

    for load in plan.new:
        load.run_id, load.loaded_at = run.run_id, run.started_at
    for load in loads:
        tally = batch.tallies[load.file_id]
        counts = tally.read, tally.loaded, tally.collapsed, tally.rejected
        load.rows_read, load.rows_loaded, load.rows_collapsed, load.rows_rejected = counts
        load.missing_columns = tally.missing
        run.files.append(Loaded(load.source, load.path, *counts))
    _account_for_missing(run, step, [*plan.kept, *plan.new], loads)

    ids = {file.label: file.id for file in files}
    meta.forget(db, meta.REJECTS, [load.file_id for load in reread])
    db.insert(meta.REJECTS, [(loads[0].source, *reject, ids[reject.file]) for reject in batch.rejects])
    if rejected := sum(load.rows_rejected for load in loads):
        run.note(step, f"set aside {counted(rejected, 'row')}; see meta.rejects.")
    for note in batch.notes:
        run.note(step, note)
    return batch.rows


def _may_lack(run: Run, step: "SourceStep", plan: FilePlan) -> dict[int, frozenset[str]]:
    """A file need not have a column that was declared after it was loaded.

    Nor need a dimension's earlier extracts have every attribute of the latest.
    """
    columns = step.source.columns.keys() - set(step.row_key)
    earlier = run.earlier(step)
    added = columns - earlier.declaration["columns"].keys() if earlier else set()
    attributes = columns - {name for each in step.dimensions for name in (*each.key, each.effective)}
    last = max(load.rank for load in (*plan.kept, *plan.new))
    return {load.file_id: frozenset({*added, *load.missing_columns}) for load in plan.kept} | {
        load.file_id: frozenset(attributes if not step.feeds_facts and load.rank < last else ()) for load in plan.new
    }


def _account_for_missing(run: Run, step: "SourceStep", everything: list[Load], read: list[Load]) -> None:
    for name, column in step.source.columns.items():
        lacking = [load for load in read if name in load.missing_columns]
        if not lacking or column.optional:
            continue
        first = min((load.rank for load in everything if name not in load.missing_columns), default=None)
        for load in lacking:
            if first and load.rank > first and load.run_id == run.run_id:
                raise DataError(
                    f'{load.path} has no column "{column.from_ or name}", though the earlier {first[1]} has.\n'
                    f"Correct the file, or declare the column optional in {step.source.origin / 'columns' / name}."
                )
        run.note(step, f'column "{name}" is NULL in {counted(len(lacking), "earlier file")} without it.')
