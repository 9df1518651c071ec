"""The step that builds an aggregate, or refreshes it from what changed in its fact."""

import datetime as dt
from dataclasses import dataclass

from warehouse.engine.render import compose
from warehouse.pipeline.steps.base import BuildContext, Built, Change, PlanContext, Step
from warehouse.project.aggregates import Aggregate
from warehouse.project.project import Project
from warehouse.state.aged import AGED_DAYS
from warehouse.state.records import AGGREGATE, FACT, AggregateState, SettingsDefinition


@dataclass(frozen=True, eq=False)
class AggregateStep(Step[SettingsDefinition, AggregateState]):
    kind = AGGREGATE
    holds_data = True  # of periods whose detail is gone

    aggregate: Aggregate

    def definition(self, project: Project) -> SettingsDefinition:
        return SettingsDefinition(self.aggregate.model_dump(mode="json"))

    def is_scrubbed(self, context: PlanContext) -> bool:
        return context.db.exists(AGED_DAYS)

    def build(self, context: BuildContext[SettingsDefinition, AggregateState]) -> Built[AggregateState]:
        from warehouse.pipeline.meanings import meanings_of
        from warehouse.pipeline.old_periods import old_periods, with_old_periods
        from warehouse.serve.cube.aggregate_table import AggregateTable
        from warehouse.serve.cube.catalog import stars_among

        stars = {star.name.lower(): star for star in stars_among(context.db, context.records)}
        summary = AggregateTable(
            self.name, stars.pop(self.aggregate.fact.lower()), list(stars.values()), self.aggregate
        )
        change = context.change_of(self.inputs[0]) or Change(rebuilt=not context.erasing.pending)
        stored = context.previous.state if context.previous and not context.is_redefined else None
        has_same_layout = stored and (stored.columns, stored.terms) == (summary.columns, summary.term_columns)
        if not stored or not has_same_layout or change.rebuilt or change.altered & summary.reads:
            query = summary.full_refresh()
        elif change.added or change.touched:
            query = summary.incremental_refresh(context.db, change.added, change.touched)
        elif summary.star.aged and context.erasing.pending:
            query = compose("from {}", self.name)
        else:
            context.outputs.claim(self.name)
            return Built(stored, None)
        meanings = meanings_of(context.project, summary.star, FACT.get(context.records, self.inputs[0]).definition)
        complete_from: dict[str, dt.date] = {}
        if summary.star.aged:
            old, complete_from = old_periods(context, summary, meanings)
            query = with_old_periods(summary, query, old)
        rows = context.outputs.store(self.name, query)
        return Built(AggregateState(summary.columns, summary.term_columns, rows, complete_from, meanings))
