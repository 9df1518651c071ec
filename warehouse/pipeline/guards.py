"""What stops a load that would lose rows, or count them twice."""

from typing import TYPE_CHECKING

from warehouse.engine.render import Name, Sql, compose, names, render
from warehouse.errors import DataError, counted
from warehouse.pipeline.files import FilePlan
from warehouse.pipeline.meta import Load
from warehouse.pipeline.step import Run
from warehouse.project.sources import Source

if TYPE_CHECKING:
    from warehouse.pipeline.sources import SourceStep


def rows_lost(run: Run, step: "SourceStep", earlier: Name, rows: Name, new: Load) -> int:
    """How many of a file's earlier rows its new content lacks."""
    old, now = run.db.columns(earlier), run.db.columns(rows)
    shared = names(column for column in step.source.output if old.get(column) == now[column]) or Sql("1")
    query = "select count(*) from (select {0} from {1} except all select {0} from {2} where _file = {3})"
    return int(run.db.value(compose(query, shared, earlier, rows, new.file_id)))


def changed_file(source: Source, old: Load, lost: int) -> DataError:
    return DataError(
        f"{old.path} has changed, and no longer holds {lost:,} of the {counted(old.rows_loaded, 'row')} it brought.\n"
        f"Say what that means in {source.origin}: `on_change: replace` if the file is a correction, "
        "or `on_change: append` if it is the next batch under the same name."
    )


def unreadable(run: Run, source: Name, loads: list[Load], why: str | None = None) -> DataError:
    why = why or ("A full refresh reads" if run.request.full_refresh else "Its declaration has changed, so it reads")
    paths = list(dict.fromkeys(load.path for load in loads))
    return DataError(
        f"{source}: {why} every file again, but {counted(sum(load.rows_loaded for load in loads), 'row')} came "
        f"from files that are gone or overwritten: {', '.join(paths[:3])}{', …' if paths[3:] else '.'}\n"
        "Put them back, or run with `--unreadable keep` to leave those rows as they were loaded, "
        "or with `--unreadable drop` to lose them and their history."
    )


def refuse_lossy_cast(run: Run, step: "SourceStep", rows: Name, column: str, old: str, new: str) -> None:
    query = "select {0}::varchar from {1} where try_cast(try_cast({0} as {2}) as {3}) is distinct from {0} limit 1"
    if (value := run.db.value(compose(query, Name(column), rows, Sql(new), Sql(old)))) is not None:
        raise DataError(
            f'{step.name}: column "{column}" holds "{value}" from a file that is gone, and {new} cannot hold that.\n'
            f"Choose a wider type in {step.source.origin / 'columns' / column}."
        )


def refuse_overlap(run: Run, step: "SourceStep", plan: FilePlan, rows: Name, live: Sql | None) -> None:
    """Without a key, nothing else would notice a backfill, or a cumulative or rolling export."""
    loads = {load.file_id: load for load in (*plan.kept, *plan.new) if load.status == "loaded"}
    new = [load.file_id for load in plan.new] if live else list(loads)  # a key may just have been taken away
    if not new or len(loads) < 2:
        return
    day = Name(step.day) if step.day else Sql("cast(null as date)")
    extent = compose("select cast(min({0}) as date), cast(max({0}) as date), bool_or({0} is null) from {1}", day, rows)
    first, last, undated = run.db.rows(extent)[0]
    query = render(
        "star/overlap",
        tables=[rows, *([run.db.view("live", live)] if live else [])],
        columns=list(step.source.output),
        day=day,
        span=first and (first, last),
        undated=undated,
        overwritten=[load.file_id for load in plan.kept if load.file_id not in loads],
        new=new,
    )
    if overlaps := run.db.rows(query):
        later, earlier = overlaps[0][:2]
        repeated = sum(count for *pair, count in overlaps if pair == [later, earlier])
        raise DataError(
            f"{loads[later].path} repeats {counted(repeated, 'row')} of {loads[earlier].path}, "
            "which would be counted twice.\n"
            f"In {step.source.origin}, set `replace_by: day` to let a later file replace the days it covers, "
            "or give a `key`. If the repeats are real, set `overlap: keep`."
        )
