"""The source step for a query on an operational database. Each fetch that differs is a load, like a file."""

from dataclasses import dataclass, replace
from pathlib import Path
from uuid import uuid4

from warehouse.engine.render import Name, compose
from warehouse.pipeline.files import stat_of
from warehouse.pipeline.loads.fetching import AT_EDGE, fetch
from warehouse.pipeline.loads.plan import FETCH, FoundFile, LoadPlan, numbered
from warehouse.pipeline.steps.base import Assessment, PlanContext
from warehouse.pipeline.steps.source import SourceStep
from warehouse.project.databases import DatabaseSource
from warehouse.project.project import Project
from warehouse.state.loads import Load, SourceRecord, source_label
from warehouse.state.records import Cursor
from warehouse.state.store import State


@dataclass(frozen=True, eq=False)
class DatabaseStep(SourceStep):
    source: DatabaseSource

    @property
    def mirrors_database(self) -> bool:
        """Whether it holds only what a fetch would bring again."""
        return not (self.source.cursor or self.feeds_history)

    def resemblance(self, record: SourceRecord, project: Project, state: State) -> int:
        has_same_query = record.definition.file_format.get("query") == self.source.query
        return has_same_query * (1 + (record.definition.columns == self.definition(project).columns))

    def assess(self, context: PlanContext, previous: SourceRecord | None) -> Assessment:
        before = tuple(context.state.loads_of(source_label(previous.name))) if previous else ()
        cursor = previous.state.cursor if previous else None
        plan = LoadPlan(before, tuple(replace(load, source=self.label) for load in before), cursor=cursor)
        if previous and self.must_reread(context, previous):
            cursor = None
        if context.build_dir is None:  # a dry run asks the database nothing
            plan = replace(self._superseding(plan, None), reason="its database may have changed")
        elif not context.request.only_removes or cursor is None:
            plan = self._with_fetch(context, plan, cursor, context.build_dir / f"{uuid4().hex}.parquet")
        if previous and "cursor" in previous.definition.file_format:  # it may hold rows that the database has purged
            plan = replace(plan, discarded=frozenset())
        return Assessment(plan.reason, True, self.with_rereads(context, previous, plan))

    def _with_fetch(self, context: PlanContext, plan: LoadPlan, cursor: Cursor | None, path: Path) -> LoadPlan:
        since = fetch(self.source, context.project.directory, cursor.since if cursor else None, path)
        query = "select concat(count(*), ' ', sum(hash(fetched))) from read_parquet({}) as fetched where {} in ({})"
        whole, edge = (context.db.value(compose(query, path, Name(AT_EDGE), each)) for each in (["yes", "no"], "yes"))
        if cursor and whole == cursor.checksum:
            return plan
        stat, arrival = stat_of(path), context.arrival
        assert stat
        file = FoundFile(FETCH + self.label, path, stat, uuid4().hex)
        load = Load(
            *(next(arrival.file_ids), self.label, file.label, None, stat.size, file.sha256, arrival.run_id, arrival.at),
            arrival=arrival.run_id,
        )
        plan = self._superseding(plan, load.file_id)
        return replace(
            plan,
            after=numbered([*plan.after, load]),
            files={load.file_id: file},
            to_read=frozenset([load.file_id]),
            cursor=Cursor(since, edge),
            reason="its database has changed",
        )

    def _superseding(self, plan: LoadPlan, new: int | None) -> LoadPlan:
        """Without a cursor, a fetch takes the place of the last."""
        old = [load for load in plan.after if load.status == "loaded" and not self.source.cursor]
        if not self.feeds_history:
            return replace(plan.without(old), discarded=frozenset(load.file_id for load in old))
        after = (replace(load, status="overwritten", replaced_by=new) if load in old else load for load in plan.after)
        return replace(plan, after=tuple(after))
