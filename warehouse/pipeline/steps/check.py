"""The steps that test the draft: checks, and reconciliations of a mart with the core."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from warehouse.engine.render import Name, compose, render
from warehouse.errors import listed
from warehouse.mining import udfs
from warehouse.pipeline.steps.base import Assessment, BuildContext, Built, Change, PlanContext, Step, upstream
from warehouse.pipeline.steps.query import assess_sql
from warehouse.pipeline.summary import CheckFailed, CheckOutcome
from warehouse.project.checks import Check, Reconciliation
from warehouse.project.marts import Query
from warehouse.project.project import Project, folded
from warehouse.star import checks
from warehouse.state.loads import SourceTables
from warehouse.state.records import (
    CHECK,
    DIMENSION,
    FACT,
    RECONCILIATION,
    SOURCE,
    TRANSFORM,
    CheckState,
    Record,
    SettingsDefinition,
)

Context = BuildContext[SettingsDefinition, CheckState]
MAX_TRACED_ROWS = 1000


class AssertionStep(Step[SettingsDefinition, CheckState]):
    @property
    def users_sql(self) -> str:
        raise NotImplementedError

    def assess(self, context: PlanContext, previous: Record[SettingsDefinition, CheckState] | None) -> Assessment:
        return assess_sql(
            context.functions.environment(self.users_sql), previous.state.environment if previous else None
        )

    def verdict(self, context: Context, heading: str, failures: Sequence[str], severity: str) -> Built[CheckState]:
        details = "\n".join(failures) or None
        if details and severity == "error":
            raise CheckFailed(f"{heading}: {details}", CheckOutcome(str(self.name), "failed", details))
        status: Literal["warning", "passed"] = "warning" if details else "passed"
        state = CheckState(status, details, context.functions.environment(self.users_sql))
        warning = f"Warning: {heading}: {details}" if details else None
        return Built(state, None, check=CheckOutcome(str(self.name), status, details), warning=warning)


@dataclass(frozen=True, eq=False)
class CheckStep(AssertionStep):
    kind = CHECK
    writes = False

    check: Check
    query: Query
    default_schema: str

    @property
    def has_table(self) -> bool:
        return False

    @property
    def users_sql(self) -> str:
        return f"{self.query.sql}\n{self.check.where or ''}\n{'now()' if self.check.freshness else ''}"

    def definition(self, project: Project) -> SettingsDefinition:
        return SettingsDefinition(self.check.model_dump(mode="json", exclude_defaults=True))

    def build(self, context: Context) -> Built[CheckState]:
        udfs.register_for(context.db, self.users_sql)
        with context.db.within(self.default_schema):
            found = checks.failures(context.db, self.check, self.query.sql)
        failures = [failure.message + self._files_of(context, failure.rows) for failure in found]
        return self.verdict(context, f"Check {self.name.last} failed ({self.origin})", failures, self.check.severity)

    def _files_of(self, context: Context, offenders: Name) -> str:
        """Names the files that offending rows came from. Their source is the one that shares most columns with them."""
        db, shown = context.db, context.db.columns(offenders)
        kinds = [kind.name for kind in (SOURCE, TRANSFORM, DIMENSION, FACT)]
        behind = SOURCE.among({each.key: each for each in upstream(context.records, map(folded, self.inputs), kinds)})
        shared = {each.key: [name for name in (*each.definition.columns, "_file") if name in shown] for each in behind}
        for source in sorted(behind, key=lambda source: -len(shared[source.key]))[:1]:
            if not (columns := shared[source.key]):
                continue
            rows = SourceTables.of(source).live_rows
            query = render(
                "pipeline/files_of_rows", rows=rows, offenders=offenders, columns=columns, limit=MAX_TRACED_ROWS
            )
            files = {file_id for (file_id,) in db.rows(query)}
            if paths := [load.path for load in reversed(context.loads_of(source.name)) if load.file_id in files]:
                return f"\n  From {listed(paths)}"
        return ""


@dataclass(frozen=True, eq=False)
class ReconcileStep(AssertionStep):
    kind = RECONCILIATION

    mart: str
    reconciliation: Reconciliation
    sides: tuple[Query, Query]  # the mart's rows and the core's

    @property
    def users_sql(self) -> str:
        measures = self.reconciliation.measure, self.reconciliation.core_measure or ""
        return "\n".join([*(side.sql.text for side in self.sides), *measures])

    def definition(self, project: Project) -> SettingsDefinition:
        return SettingsDefinition(self.reconciliation.model_dump(mode="json"))

    def build(self, context: Context) -> Built[CheckState]:
        db = context.db
        with db.within(self.mart):
            in_mart = db.step("in_mart", self.sides[0].sql)
        with db.within("core"):
            in_core = db.view("in_core", self.sides[1].sql)
            context.outputs.store(self.name, checks.reconciled(db, self.reconciliation, in_mart, in_core))
        differing = compose("select * exclude (agrees) from {} where not agrees", self.name)
        failures = [failure.message for failure in checks.offenders(db, "the two should agree", differing)]
        heading = f"{self.mart} differs from the core ({self.origin})"
        return replace(self.verdict(context, heading, failures, self.reconciliation.severity), change=Change())
