"""The step that builds an aggregate, or refreshes it from what changed in its fact."""

from dataclasses import dataclass

from warehouse.pipeline.steps.base import BuildContext, Built, Change, Step
from warehouse.project.aggregates import Aggregate
from warehouse.project.project import Project
from warehouse.state.records import AGGREGATE, AggregateState, SettingsDefinition


@dataclass(frozen=True, eq=False)
class AggregateStep(Step[SettingsDefinition, AggregateState]):
    kind = AGGREGATE

    aggregate: Aggregate

    def definition(self, project: Project) -> SettingsDefinition:
        return SettingsDefinition(self.aggregate.model_dump(mode="json"))

    def build(self, context: BuildContext[SettingsDefinition, AggregateState]) -> Built[AggregateState]:
        from warehouse.serve.cube.aggregate_table import AggregateTable
        from warehouse.serve.cube.catalog import stars_among

        stars = {star.name.lower(): star for star in stars_among(context.db, context.records)}
        summary = AggregateTable(
            self.name, stars.pop(self.aggregate.fact.lower()), list(stars.values()), self.aggregate
        )
        change = context.change_of(self.inputs[0]) or Change()
        stored = context.previous.state if context.previous and not context.is_redefined else None
        has_same_layout = stored and (stored.columns, stored.terms) == (summary.columns, summary.term_columns)
        if not stored or not has_same_layout or change.rebuilt or change.altered & summary.reads:
            rows = context.outputs.store(self.name, summary.full_refresh())
        elif change.added or change.touched:
            rows = context.outputs.store(
                self.name, summary.incremental_refresh(context.db, change.added, change.touched)
            )
        else:
            context.outputs.claim(self.name)
            return Built(stored, None)
        return Built(AggregateState(summary.columns, summary.term_columns, rows))
