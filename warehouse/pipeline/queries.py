"""The steps that run users' SQL: transforms, mart tables, checks and reconciliations."""

import datetime as dt
import re
from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo

from warehouse.engine.render import compose, names
from warehouse.errors import DataError
from warehouse.mining import udfs
from warehouse.pipeline import spark
from warehouse.pipeline.step import Change, Run, Step
from warehouse.project.checks import Check, Reconciliation
from warehouse.project.marts import Query
from warehouse.project.project import Project
from warehouse.project.reads import follows_the_clock
from warehouse.star import checks


def declared_sql(project: Project, sql: str) -> dict[str, Any]:
    """SQL that asks for the date is another declaration each day."""
    zone = project.settings.timezone
    today = str(dt.datetime.now(ZoneInfo(zone)).date()) if follows_the_clock(sql) else None
    return {"sql": sql, "timezone": zone, "today": today}


@dataclass(eq=False)
class TableStep(Step):
    kind = "table"

    query: Query
    engine: str = "duckdb"
    reads_outside: bool = False  # what only a cluster has, which may change at any time

    def declaration(self, project: Project) -> dict[str, Any]:
        return {**declared_sql(project, self.query.sql.text), "engine": self.engine}

    def news(self, run: Run) -> str | None:
        return spark.NEWS if self.reads_outside else None

    def is_volatile(self) -> bool:
        return self.reads_outside or follows_the_clock(self.query.sql.text)

    def build(self, run: Run) -> Change:
        udfs.register_for(run.db, self.query.text)
        run.claim(self, self.name)  # which makes the schema
        with run.db.within(self.name.parts[0]):
            query = spark.mart_table(run.db, run.project, self.query.sql) if self.engine == "spark" else self.query.sql
            columns = run.db.columns(query)
            # `select *` brings along the file that each row came from, which means nothing after a join.
            kept = {name: kind for name, kind in columns.items() if not re.fullmatch(r"_file(_\d+)?", name)} or columns
            if kept != columns:
                query = compose("select {} from (\n{}\n)", names(kept), query)
            run.counts[self.key] = run.refill(self, query, kept)
        return Change()


class TransformStep(TableStep):
    kind = "transform"


@dataclass(eq=False)
class CheckStep(Step):
    kind = "check"
    writes = False

    check: Check
    query: Query
    home: str  # the schema of names that have none

    def declaration(self, project: Project) -> dict[str, Any]:
        return self.check.model_dump(mode="json", exclude_defaults=True)

    def is_volatile(self) -> bool:
        return bool(self.check.freshness) or follows_the_clock(f"{self.query.text} {self.check.where}")

    def news(self, run: Run) -> str | None:
        return "time has passed" if self.is_volatile() else None

    def build(self, run: Run) -> None:
        udfs.register_for(run.db, self.query.text)
        with run.db.within(self.home):
            failures = checks.failures(run.db, self.check, self.query.sql)
        _report(run, f"Check {self.name.last} failed ({self.origin})", failures, self.check.severity)

    def rows(self, run: Run) -> None:
        return None


@dataclass(eq=False)
class ReconcileStep(Step):
    kind = "reconciliation"

    mart: str
    reconciliation: Reconciliation
    sides: tuple[Query, Query]  # the mart's rows and the core's

    def declaration(self, project: Project) -> dict[str, Any]:
        return self.reconciliation.model_dump(mode="json")

    def build(self, run: Run) -> Change:
        with run.db.within(self.mart):
            in_mart = run.db.step("in_mart", self.sides[0].sql)
        with run.db.within("core"):
            in_core = run.db.view("in_core", self.sides[1].sql)
            run.store(self, self.name, checks.reconciled(run.db, self.reconciliation, in_mart, in_core))
        differing = compose("select * exclude (agrees) from {} where not agrees", self.name)
        failures = checks.offenders(run.db, "the two should agree", differing)
        _report(run, f"{self.mart} differs from the core ({self.origin})", failures, self.reconciliation.severity)
        return Change()


def _report(run: Run, heading: str, failures: list[str], severity: str) -> None:
    message = f"{heading}: " + "\n".join(failures)
    if failures and severity == "error":
        raise DataError(message)
    if failures:
        run.notes.append(f"Warning: {message}")
