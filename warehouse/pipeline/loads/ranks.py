"""Puts the order of loads to work in SQL, and stops a run where an order that nothing proves would decide a row."""

import datetime as dt
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import DataError
from warehouse.pipeline.loads import order
from warehouse.project.sources import Source
from warehouse.state.loads import Load


@dataclass(frozen=True)
class Ranking:
    """The loads of one source or several, in order."""

    db: Session
    loads: Sequence[Load]
    sources: Mapping[str, Source]  # by label

    @cached_property
    def by_id(self) -> dict[int, Load]:
        return {load.file_id: load for load in self.loads}

    def table(self, dated: Mapping[int, dt.datetime] | None = None, *, all_live: bool = False) -> Name:
        """A scratch table with a row for each load."""
        rows = [
            (load.file_id, rank, all_live or load.status == "loaded", load.path, dated[load.file_id] if dated else None)
            for rank, load in enumerate(self.loads, 1)
        ]
        columns = "0 as _file, 0 as _rank, true as is_live, '' as extract, cast(null as timestamp) as dated"
        table = self.db.step("ranks", Sql(f"select {columns} limit 0"))
        self.db.insert(table, rows)
        return table

    def is_proven(self, one: Load, other: Load) -> bool:
        file_order = self.sources[one.source].file_order if one.source == other.source else None
        return order.is_proven(one, other, file_order)

    def require_proven(
        self,
        rows: Sql,
        key: Mapping[str, Sql],
        columns: Sequence[str],
        advice: str,
        *,
        matters: Callable[[Load, Load], bool] = lambda winner, loser: True,
        suspects: Collection[int] | None = None,
    ) -> None:
        """Raises if two loads in `rows` have other values for some key, and nothing proves which is the later.

        `key` has an expression over `claim` for each of its parts, by the name that a message gives it.
        """
        if not (suspects := order.in_doubt(self.loads, self.is_proven) if suspects is None else suspects):
            return
        shown = [
            compose("concat({}, cast({} as varchar), '\"')", f'{name} "', part) for name, part in key.items() if name
        ]
        query = render(
            "star/disagreements",
            rows=rows,
            key=list(key.values()),
            shown=shown,
            columns=columns,
            ranks=self.table(),
            suspects=suspects,
        )
        for winner_id, loser_id, example in self.db.rows(query):
            winner, loser = self.by_id[winner_id], self.by_id[loser_id]
            if not self.is_proven(winner, loser) and matters(winner, loser):
                by_setting = (
                    f" Or in {self.sources[winner.source].origin}, set `file_order: name` ({winner.path} wins) "
                    "or `file_order: modified` (the file written last wins)."
                )
                raise DataError(
                    f"{loser.path} and {winner.path} disagree about {example}, and nothing shows which is the later.\n"
                    f"Put different dates in their names.{by_setting if winner.source == loser.source else ''}{advice}"
                )


def claimed(columns: Sequence[str]) -> dict[str, Sql]:
    """Some columns as a key for `require_proven`."""
    return {column: compose("{}", Name("claim", column)) for column in columns}


def local_times(db: Session, instants: Collection[dt.datetime]) -> dict[dt.datetime, dt.datetime]:
    """Each instant, which is in UTC, as the time in the project's zone."""
    query = "select utc, cast(timezone('UTC', utc) as timestamp) from unnest([{}]::timestamp[]) as instants(utc)"
    return dict(db.rows(compose(query, set(instants))))
