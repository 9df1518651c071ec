"""The steps that store a mining model, and the macros that every warehouse has."""

import zlib
from dataclasses import dataclass, replace
from typing import Any

import warehouse
from warehouse.engine import parse
from warehouse.engine.render import Name, Sql, compose
from warehouse.engine.session import explained
from warehouse.errors import WarehouseError
from warehouse.mining import on_spark, registry, udfs
from warehouse.mining.method import Job, Options, Result
from warehouse.pipeline import spark
from warehouse.pipeline.jobs import job_for
from warehouse.pipeline.queries import declared_sql
from warehouse.pipeline.step import Change, Run, Step
from warehouse.project.marts import Model
from warehouse.project.project import Project, folded, wide_view
from warehouse.project.reads import follows_the_clock
from warehouse.star.wide import Wide


@dataclass(eq=False)
class ModelStep(Step):
    kind = "model"

    model: Model
    outside: Sql | None = None  # the input, if it reads what only a cluster has, which may change at any time

    @property
    def options(self) -> Options:
        assert isinstance(self.model.options, Options)
        return self.model.options

    def declaration(self, project: Project) -> dict[str, Any]:
        return {
            "method": self.model.settings.method,
            "engine": self.model.settings.engine,
            "options": self.options.model_dump(mode="json"),
            **declared_sql(project, self._users_sql),
            "sql": str(self.outside or self.model.input.sql),  # without `where`, which is among the options
        }

    def is_volatile(self) -> bool:
        return bool(self.outside) or follows_the_clock(self._users_sql)

    def news(self, run: Run) -> str | None:
        return spark.NEWS if self.outside else None

    def build(self, run: Run) -> Change | None:
        earlier, drafts = run.earlier(self), dict[Name, Name]()
        run.claim(self, self.name)
        try:
            with (
                self.origin.blamed(),
                explained(f"{self.name} ({self.origin})"),
                run.db.within(self.name.parts[0]),
            ):
                result = self._mine(run)
                tables = self._tables(result)
                for table, query in {self.name: result.main, **dict(tables.values())}.items():
                    # The queries may read the previous tables, and those must outlive a failure.
                    run.claim(self, table)
                    drafts[table] = table.suffixed("being built")
                    run.db.run(compose("create table {} as\n{}", drafts[table], query))
        except WarehouseError as error:
            if self.model.settings.on_error == "stop" or earlier is None:
                raise
            for draft in drafts.values():
                run.db.run(compose("drop table if exists {}", draft))
            record = run.records[self.key]
            record.declaration, record.inputs, record.outputs = (
                earlier.declaration,
                earlier.inputs,
                earlier.outputs,
            )
            record.stale_because = str(error)
            run.note(self, f"it failed, so its previous result stays, marked stale. {error}")
            return None

        for table, draft in drafts.items():
            run.db.run(compose("drop table if exists {}; alter table {} rename to {}", table, draft, Name(table.last)))
        for key, macro in result.macros.items():
            run.store_macro(self, self.name.suffixed(key), macro)
        run.memory(self.name)["tables"] = {key: table.parts for key, (table, _) in tables.items()}
        for note in result.notes:
            run.note(self, note)
        return Change()

    @property
    def _users_sql(self) -> str:
        return f"{self.outside or self.model.input.sql} -- where {self.options.where}"

    def _tables(self, result: Result) -> dict[str, tuple[Name, Sql]]:
        sides = {key: (self.name.suffixed(key), query) for key, query in result.sides.items()}
        return sides | {key: (Name("meta", f"{key} of {self.name}"), query) for key, query in result.state.items()}

    def _mine(self, run: Run) -> Result:
        method, query, project = registry.method(self.model.settings.method), self.model.input.sql, run.project
        udfs.register_for(run.db, self._users_sql)
        if self.model.settings.engine == "duckdb":
            table = parse.table_name(self.model.settings.from_)  # a method copies a view, but reads a table in place
            return method(self._job(run, table or run.db.view("input", query)), self.options)
        cluster = spark.connect(run.db, project.settings.spark, project.directory)
        source = spark.source(cluster, self.outside or query, project.directory)
        return on_spark.mine(cluster, method, self._job(run, source), self.options)

    def _job(self, run: Run, source: Name) -> Job:
        db, earlier = run.db, run.earlier(self)
        previous = {}
        if earlier and earlier.declaration["method"] == self.model.settings.method and not run.request.full_refresh:
            previous = {key: Name(*parts) for key, parts in earlier.memory["tables"].items()}
        same_options = not run.is_redeclared(self)
        added = self._added(run) if same_options else None
        return replace(
            job_for(db, self.model.settings.method, self.options, source, run.records, run.progress),
            target=self.name,
            previous=previous,
            same_options=same_options,
            added=db.view("added", added) if added else None,
        )

    def _added(self, run: Run) -> Sql | None:
        """The new rows of the input, if it is a fact or a source that has only grown."""
        table = parse.table_name(self.model.settings.from_)
        if table is None or len(self.inputs) != 1:
            return None
        change = run.change_of(self.inputs[0], self)
        if not change or not change.only_grew or run.records[folded(self.inputs[0])].kind not in ("fact", "source"):
            return None
        for name in run.project.facts:
            if folded(wide_view(name)) == folded(table):
                return Wide(run.db, run.project, name, run.memory(self.inputs[0])["columns"]).query(change.added)
        return compose("from {} where _file in ({})", self.inputs[0], change.added or None)


@dataclass(eq=False)
class MacrosStep(Step):
    kind = "macros"

    def declaration(self, project: Project) -> dict[str, Any]:
        # A new description alters no table, but has to be published.
        return {"version": warehouse.__version__, "descriptions": zlib.crc32(ascii(project.descriptions).encode())}

    def build(self, run: Run) -> Change:
        from warehouse.serve.macros import stored_macros

        for name, macro in stored_macros().items():
            run.store_macro(self, Name("main", name), macro)
        return Change()

    def rows(self, run: Run) -> None:
        return None
