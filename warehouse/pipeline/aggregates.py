"""The step that builds an aggregate, or refreshes it from what changed in its fact."""

from dataclasses import dataclass
from typing import Any

from warehouse.pipeline.step import Change, Run, Step
from warehouse.project.aggregates import Aggregate
from warehouse.project.project import Project, folded


@dataclass(eq=False)
class AggregateStep(Step):
    kind = "aggregate"

    aggregate: Aggregate

    def declaration(self, project: Project) -> dict[str, Any]:
        return self.aggregate.model_dump(mode="json")

    def build(self, run: Run) -> Change | None:
        from warehouse.serve.cube.catalog import star_of
        from warehouse.serve.cube.summarize import Summary

        fact = run.records[folded(self.inputs[0])]
        star = star_of(run.db, self.aggregate.fact, fact.declaration, fact.memory)
        summary, memory = Summary(self.name, star, self.aggregate), run.memory(self.name)
        change = run.change_of(self.inputs[0], self) or Change()
        outdated = change.rebuilt or change.altered & summary.reads
        if outdated or run.is_redeclared(self) or memory["layout"] != summary.layout:
            rows = run.store(self, self.name, summary.whole())
        elif change.added or change.touched:
            rows = run.store(self, self.name, summary.refreshed(run.db, change.added, change.touched))
        else:
            run.claim(self, self.name)
            return None
        memory.update(table=list(self.name.parts), layout=summary.layout, rows=rows)
        return Change()
