"""Finds exports that overlap. Without a key, nothing else would notice a cumulative or rolling export."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from warehouse.engine.render import Name, Sql, compose, names, render
from warehouse.engine.session import Session
from warehouse.errors import DataError, counted
from warehouse.project.sources import FILE_DATE, Source
from warehouse.state.loads import Load


class Overlap(NamedTuple):
    later: int
    earlier: int
    repeated: int


def overlaps(
    db: Session, columns: Iterable[str], time: str | None, files: Collection[int], rows: Name, stored: Sql | None = None
) -> list[Overlap]:
    """The overlaps of some files, which are in `rows`, with each other and with the `stored` rows of others."""
    moment = Name(time) if time else Sql("cast(null as date)")
    checked = compose("select _file, _row, {} as time, hash({}) as checksum", moment, names(columns))
    query = compose("{} from (select *, rowid as _row from {}) where _file in ({})", checked, rows, files)
    if stored:
        extent = "select cast(min({0}) as date), cast(max({0}) as date), coalesce(bool_or({0} is null), false) from {1}"
        first, last, has_undated = db.rows(compose(extent, moment, rows))[0]
        nearby = compose("{0} >= {1} - 1 and {0} < {2} + 2", moment, first, last) if first else Sql("false")
        nearby = compose("{} or {} is null", nearby, moment) if has_undated else nearby
        query = compose("{}\nunion all\n{} from ({}) where {}", query, checked, stored, nearby)
    both = db.view("checked", query)
    pairs = db.step("pairs", render("pipeline/shared_rows", rows=both, new=files))
    found = db.rows(render("pipeline/overlaps", rows=both, pairs=pairs)) if db.count(pairs) else []
    return [Overlap(*row) for row in found]


def refuse_overlap(
    db: Session,
    source: Source,
    time: str | None,
    loads: Sequence[Load],
    new: Collection[int],
    rows: Name,
    stored: Sql | None,
) -> None:
    live = {load.file_id: load for load in loads if load.status == "loaded"}
    if not (files := live.keys() & new) or len(live) < 2:
        return
    # Two exports of one row differ in a column that only one has, and in the date of their names.
    ignored = {name for load in live.values() for name in load.missing_columns}
    from_name = {name for name, column in source.columns.items() if FILE_DATE in (column.sql or "")}
    ignored |= from_name if time and time not in from_name else set()
    compared = [name for name in source.output if name not in ignored] or list(source.output)
    for later, earlier, repeated in overlaps(db, compared, time, files, rows, stored):
        by_day = " If each file has all the rows of the time that it covers, `replace_by: day` will do." if time else ""
        raise DataError(
            f"{live[later].path} repeats {counted(repeated, 'row')} of {live[earlier].path}, "
            "which would be counted twice.\n"
            f"In {source.origin}, give the `key` that identifies a row.{by_day} "
            "If the repeats are real, set `overlap: keep`."
        )
