"""The step that drops what a project no longer declares."""

from contextlib import suppress
from dataclasses import dataclass

import duckdb

from warehouse.engine.render import Name, compose
from warehouse.errors import DataError, counted
from warehouse.pipeline import meta
from warehouse.pipeline.meta import Load, Record
from warehouse.pipeline.sources import source_label
from warehouse.pipeline.step import Change, Run, Step


@dataclass(eq=False)
class RemovalStep(Step):
    kind = "removal"

    record: Record

    def build(self, run: Run) -> Change:
        del run.records[self.key]
        if self.record.kind == "source":
            self._forget_loads(run)
        if run.request.unreadable != "drop" and any(
            name.startswith("snapshots of ") for *_, name in self.record.outputs
        ):
            raise self._refusal("its history cannot be worked out again")
        run.drop_unclaimed(self.record)
        if self.name.parts[0] not in run.project.marts:
            with suppress(duckdb.Error):  # the schema goes with its last table
                run.db.run(compose("drop schema {}", Name(self.name.parts[0])))
        return Change()

    def rows(self, run: Run) -> None:
        return None

    def _forget_loads(self, run: Run) -> None:
        loads = [load for load in run.loads if load.source == source_label(self.name)]
        lost = [load for load in loads if load.status != "unloaded" and not _is_on_disk(run, load)]
        if lost and run.request.unreadable != "drop":
            rows = counted(sum(load.rows_loaded for load in lost), "row")
            raise self._refusal(f"{rows} came from files that are gone or changed, such as {lost[0].path}")
        for table in (meta.FILES, meta.REJECTS):
            meta.forget(run.db, table, [load.file_id for load in loads])

    def _refusal(self, why: str) -> DataError:
        return DataError(
            f"{self.name} is no longer declared, but {why}.\n"
            "Declare it again, or run with `--unreadable drop` to lose that for good."
        )


def _is_on_disk(run: Run, load: Load) -> bool:
    path = run.project.directory / load.path
    return path.is_file() and run.disk.digest_of_start(load.path, load.size) == load.sha256
