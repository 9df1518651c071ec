"""What an erasure does around the build: checks its result, purges the log and kept versions, and lists the rest."""

import re
from collections.abc import Iterator
from pathlib import Path

from warehouse.engine.render import Name, compose, render
from warehouse.engine.session import Session
from warehouse.errors import DataError, counted, listed
from warehouse.pipeline.erasure.scrub import Subject
from warehouse.pipeline.execute import Execution
from warehouse.pipeline.history import pinning, runlog
from warehouse.pipeline.history.versions import Versions
from warehouse.pipeline.steps.base import PlanContext
from warehouse.pipeline.summary import Erased
from warehouse.project.project import dimension_table, fact_table, folded
from warehouse.state import erasures, store
from warehouse.state.loads import SourceTables
from warehouse.state.records import FACT, HISTORY, SOURCE

MIN_SEARCHED_LENGTH = 5  # of a value that is looked for within other text


def around_the_file(database: Path, context: PlanContext) -> Iterator[Erased]:
    """Raises if a kept version holds more than an erasure may take along."""
    kept, ancestors = Versions(database).kept(), {run.run_id for run in context.state.runs}
    for version in kept:
        if version.is_pinned or (
            version.run_id not in ancestors and pinning.holds_more(version.path, database, context.cache)
        ):
            raise DataError(
                f"An erasure deletes the kept versions, but {version.path} holds data that is nowhere else.\n"
                f"Go back to it with `warehouse rollback --to {version.run_id}`, or delete it. Then try again."
            )
    if rejects := context.state.runs and context.db.value(compose("select count(value) from {}", store.REJECTS)):
        yield Erased(str(store.REJECTS), int(rejects), "emptied: value")
    yield Erased(runlog.path_of(database).name, None, "emptied: messages and rejects")
    if kept:
        yield Erased(Versions(database).folder.name, None, f"deleted: {counted(len(kept), 'kept version')}")


def finish_draft(execution: Execution) -> None:
    """Raises if a member is still there, or a fact has lost rows with it."""
    db, context = execution.db, execution.context
    for subject in context.erasing.subjects:
        table, erasure = dimension_table(subject.dimension), subject.erasure
        is_theirs = erasure.matches(context.project.dimensions[subject.dimension].key)
        if db.rows(compose("from {} where {} limit 1", table, is_theirs)):
            raise DataError(
                f"{table} would get the member back from a transform whose key cannot be traced to a source.\n"
                "Compute the key as a column of the source, with `sql`, and try again. Nothing was changed."
            )
    redefined = any(each.is_redefined and each.step.holds_data for each in execution.plan.steps)
    for fact in FACT.among(execution.published.state.records) if context.request.erase and not redefined else ():
        declared = context.project.facts.get(fact.name.last.removeprefix("fact_"))
        if declared and not declared.aggregate and not declared.retain:
            lost = db.count(execution.published.table(db, fact.name)) - db.count(fact.name)
            if lost > 0:
                raise DataError(
                    f"{fact.name} would lose {counted(lost, 'row')} with the member, so its totals would change.\n"
                    f"Have {' and '.join(declared.from_)} keep rows whose key is NULL, as a left join does. "
                    "Nothing was changed."
                )
    if context.request.erase and not context.request.erase.may_change_totals and not redefined:
        from warehouse.pipeline.erasure.totals import require_same_totals

        changed = {each.step.key for each in execution.plan.steps if each.is_redefined}
        facts = {name for name in context.project.facts if folded(fact_table(name)) not in changed}
        require_same_totals(context.db, db, facts)
    if context.erasing.subjects:
        db.run(compose("update {} set value = null", store.REJECTS))
    erasures.save_erasures(db, context.erasing.erasures)


def purge_beside(database: Path, context: PlanContext) -> None:
    """Comes just before publishing. The tombstones go first, so that the next run finishes what a crash leaves."""
    erasures.write_beside(database, context.erasing.erasures)
    runlog.remove_messages(database)
    for version in Versions(database).kept():
        version.path.unlink()


def out_of_reach(db: Session, context: PlanContext, database: Path) -> list[str]:
    """`db` is on the finished draft, or for a dry run on the published file."""
    sources = {place.source for erasure in context.erasing.pending for place in erasure.places}
    files = [load.path for load in context.state.loads if load.source in sources]
    found = [f"source files and databases, and their archives: {listed(files)}"] if files else []
    found.append("exports, reports, backups, and the warehouses of other targets.")
    if own := sorted(name for name, _ in pinning.users_objects(db)):
        found.append(f"your own objects in the file: {', '.join(own)}.")
    if damaged := [path.name for path in database.parent.iterdir() if path.name.startswith(f"{database.name}.damaged")]:
        found.append(f"damaged files that were set aside: {listed(damaged)}")
    if not context.request.dry_run and (columns := [*_leftovers(db, context)]):
        found.append(f"rows without the key that have one of the member's values, in: {', '.join(columns)}.")
    return found


def _leftovers(db: Session, context: PlanContext) -> Iterator[str]:
    records = store.read_records(db, SOURCE, HISTORY)
    tables = [each.name for each in HISTORY.among(records)]
    tables += [table for each in map(SourceTables.of, SOURCE.among(records)) for table in (each.table, each.superseded)]
    if not (pattern := "|".join(re.escape(value) for each in context.erasing.subjects for value in _telling(each))):
        return
    for table in tables:
        texts = [name for name, kind in db.columns(table).items() if "VARCHAR" in kind]
        query = render("pipeline/erasure/mentions", table=table, columns=texts, pattern=rf"(^|\W)({pattern})(\W|$)")
        counts = db.rows(query)[0] if texts else ()
        yield from (
            f"{Name(*table.parts, name)} ({count:,})" for name, count in zip(texts, counts, strict=True) if count
        )


def _telling(subject: Subject) -> Iterator[str]:
    values = (value for values in subject.own_values.values() for value in values)
    return (value for value in values if len(value) >= MIN_SEARCHED_LENGTH and not value.isdigit())
