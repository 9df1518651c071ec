"""The step that deletes a fact's old detail, once its aggregates hold it."""

import datetime as dt
from collections import Counter
from dataclasses import dataclass

from warehouse.engine.render import Name, Sql, compose, render
from warehouse.engine.session import Session
from warehouse.errors import counted
from warehouse.pipeline.loads.late_rows import AgedSource
from warehouse.pipeline.steps.base import Assessment, BuildContext, Built, Change, PlanContext, Step
from warehouse.project.project import Project, fact_table, staging_table
from warehouse.project.star import Fact
from warehouse.state.aged import AGED_DAYS, AGED_KEYS, key_hash
from warehouse.state.loads import SourceTables, source_label
from warehouse.state.records import AGGREGATE, FACT, RETENTION, SOURCE, Record, RetentionState, SettingsDefinition

Context = BuildContext[SettingsDefinition, RetentionState]


@dataclass(frozen=True, eq=False)
class RetentionStep(Step[SettingsDefinition, RetentionState]):
    """Its inputs are the fact and all its aggregates. What reads the fact comes after it."""

    kind = RETENTION

    fact_name: str
    fact: Fact

    @property
    def has_table(self) -> bool:
        return False

    def definition(self, project: Project) -> SettingsDefinition:
        return SettingsDefinition({"retain": self.fact.retain})

    def assess(self, context: PlanContext, previous: Record[SettingsDefinition, RetentionState] | None) -> Assessment:
        boundary = previous.state.next_boundary if previous else None
        is_due = boundary and boundary <= self._cutoff(context.db, context.functions.today)
        return Assessment("more of its detail is old" if is_due else None, is_volatile=boundary is not None)

    def build(self, context: Context) -> Built[RetentionState]:
        db, cutoff = context.db, self._cutoff(context.db, context.functions.today)
        boundaries = self._boundaries(context)
        state = RetentionState(min((day for day in boundaries if day > cutoff), default=None))
        if not (horizon := max((day for day in boundaries if day <= cutoff), default=None)):
            return Built(state, None)
        db.run(render("state/tables/aged"))
        released = Counter[int]()
        for source in self.fact.from_:
            released += self._age_source(context, source, horizon)
        time = Name(str(self.fact.time))
        db.run(compose("delete from {} where {} < {}", fact_table(self.fact_name), time, horizon))
        context.notes.append(
            f"deleted {counted(released.total(), 'row')} from before {horizon}, which aggregates hold."
        )
        return Built(state, Change(), released=released, compacts=True)

    def _cutoff(self, db: Session, today: dt.date) -> dt.date:
        cutoff: dt.date = db.value(compose("select cast({} - interval {} as date)", today, self.fact.retain))
        return cutoff

    def _boundaries(self, context: Context) -> list[dt.date]:
        """The days, after the first row and up to the last, on which a period of every aggregate begins.

        So the latest period always keeps its detail, and can be completed however old it is.
        """
        from warehouse.serve.cube.aged import period_attributes
        from warehouse.serve.cube.catalog import star_of

        star = star_of(context.db, FACT.get(context.records, self.inputs[0]))
        periods = []
        for aggregate in (AGGREGATE.get(context.records, name) for name in self.inputs[1:]):
            periods.append(list(period_attributes(star, aggregate.state.columns, aggregate.name).values()))
        query = render("pipeline/period_starts", fact=fact_table(self.fact_name), periods=periods)
        return [day for (day,) in context.db.rows(query)]

    def _age_source(self, context: Context, name: str, horizon: dt.date) -> Counter[int]:
        db, record = context.db, SOURCE.get(context.records, staging_table(name))
        tables, label = SourceTables.of(record), source_label(record.name)
        source = AgedSource(db, label, list(context.project.sources[name].output), record.definition.key, self.fact)
        live, is_old = db.view("live", tables.live_rows), compose("{} < {}", source.time, horizon)
        days = db.step("aged_days", source.days_of(live, is_old))
        db.run(
            compose(
                "insert into {} by name select *, {} as source, {} as horizon from {}", AGED_DAYS, label, horizon, days
            )
        )
        if source.has_aged_key != Sql("false"):  # sorted, they take a third less room
            query = "insert into {} select {}, {} from {} where {} order by 2"
            db.run(compose(query, AGED_KEYS, label, key_hash(source.key), live, is_old))
        is_aged = compose("{} or {}", is_old, source.has_aged_key)
        released = Counter(dict(db.rows(compose("select file_id, sum(row_count) from {} group by 1", days))))
        released.update(
            dict(db.rows(compose("select _file, count(*) from {} where {} group by 1", tables.superseded, is_aged)))
        )
        db.run(compose("delete from {} where {}", tables.superseded, is_aged))
        db.run(compose("delete from {} where {}", tables.table, is_old))
        return released
