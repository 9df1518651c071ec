"""The step that stores a mining model."""

from dataclasses import dataclass, replace

import warehouse
from warehouse.engine import parse
from warehouse.engine.render import Name, Sql, compose
from warehouse.engine.session import translate_sql_errors
from warehouse.errors import DataError, UsageError, WarehouseError
from warehouse.mining import on_spark, registry, udfs
from warehouse.mining.method import Job, Options, Result
from warehouse.pipeline import spark
from warehouse.pipeline.jobs import job_for
from warehouse.pipeline.steps.base import Assessment, BuildContext, Built, PlanContext, Step, upstream
from warehouse.pipeline.steps.query import assess_sql
from warehouse.project.calendar import FISCAL_LEVELS
from warehouse.project.declaration import NAMES_TABLE
from warehouse.project.marts import Model
from warehouse.project.project import Project, folded, wide_view
from warehouse.star.wide import Wide
from warehouse.state.loads import model_state_table
from warehouse.state.records import FACT, MODEL, SOURCE, ModelDefinition, ModelState, Record, SqlEnvironment
from warehouse.state.store import State

Context = BuildContext[ModelDefinition, ModelState]
ModelRecord = Record[ModelDefinition, ModelState]


@dataclass(frozen=True, eq=False)
class ModelStep(Step[ModelDefinition, ModelState]):
    kind = MODEL

    model: Model
    cluster_input: Sql | None = None  # the input, if it reads what only a cluster has, which may change at any time

    @property
    def options(self) -> Options:
        assert isinstance(self.model.options, Options)
        return self.model.options

    def definition(self, project: Project) -> ModelDefinition:
        settings, options = self.model.settings, self.options.model_dump(mode="json")
        calendar = project.settings.calendar.dumped if options.get("grain") in FISCAL_LEVELS else {}
        return ModelDefinition(
            settings.method, settings.engine, options, self._input.text, project.settings.timezone, calendar
        )

    def resemblance(self, record: ModelRecord, project: Project, state: State) -> int:
        """A renamed model keeps its cluster numbers and its fitted parameters."""
        old, new = self._meaning(record.definition), self._meaning(self.definition(project))
        return (replace(old, sql=new.sql) == new and record.name.last == self.name.last) + 2 * (old == new)

    def assess(self, context: PlanContext, previous: ModelRecord | None) -> Assessment:
        now, then = context.functions.environment(self._users_sql), previous.state.environment if previous else None
        assessment = assess_sql(now, then, reads_cluster=bool(self.cluster_input))
        if previous and previous.state.release != warehouse.__version__:  # whose methods may have given other answers
            return replace(assessment, stale_reason="another release built it")
        return assessment

    def build(self, context: Context) -> Built[ModelState]:
        db, outputs, previous, drafts = context.db, context.outputs, context.previous, dict[Name, Name]()
        outputs.claim(self.name)
        try:
            with self.origin.locate_errors(), translate_sql_errors(), db.within(self.name.parts[0]):
                result = self._mine(context)
                tables = {key: (self.name.suffixed(key), query) for key, query in result.sides.items()}
                tables |= {key: (model_state_table(self.name, key), query) for key, query in result.state.items()}
                for table, query in {self.name: result.main, **dict(tables.values())}.items():
                    # The queries may read the previous tables, and those must outlive a failure.
                    outputs.claim(table)
                    drafts[table] = table.suffixed("being built")
                    db.run(compose("create table {} as\n{}", drafts[table], query))
        except WarehouseError as error:
            failure = self._named(error)
            if (
                self.model.settings.on_error == "stop"
                or context.erasing.pending
                or previous is None
                or previous.key != self.key
            ):
                raise failure from error
            for draft in drafts.values():
                db.run(compose("drop table if exists {}", draft))
            outputs.keep_only(previous.outputs)
            context.notes.append(f"it failed, so its previous result stays, marked stale. {failure}")
            return Built(previous.state, None, failure=str(failure))

        for table, draft in drafts.items():
            db.run(compose("drop table if exists {}; alter table {} rename to {}", table, draft, Name(table.last)))
        for key, macro in result.macros.items():
            outputs.store_macro(self.name.suffixed(key), macro)
        context.notes.extend(result.notes)
        fitted_in_run = previous.state.fitted_in_run if previous and result.reuses_fit else context.arrival.run_id
        names = {key: table for key, (table, _) in tables.items()}
        environment = context.functions.environment(self._users_sql)
        return Built(ModelState(names, fitted_in_run, environment, warehouse.__version__))

    @property
    def _input(self) -> Sql:
        return self.cluster_input or self.model.input.sql

    @property
    def _users_sql(self) -> str:
        return "\n".join([self._input.text, self.options.conditions, *self.options.texts_marked(NAMES_TABLE).values()])

    def _named(self, error: WarehouseError) -> WarehouseError:
        """The same error, saying which model failed and where that is declared."""
        is_placed = str(error).startswith(self.origin.file)
        named = DataError(f"{self.name}: {error}" if is_placed else f"{self.name} ({self.origin}): {error}")
        return named if error.exit_status == named.exit_status else UsageError(str(named))

    def _mine(self, context: Context) -> Result:
        db, method, project = context.db, registry.method(self.model.settings.method), context.project
        udfs.register_for(db, self._users_sql)
        if self.model.settings.engine == "duckdb":
            table = parse.table_name(self.model.settings.from_)  # a method copies a view, but reads a table in place
            return method(self._job(context, table or db.view("input", self._input)), self.options)
        cluster = spark.connect(db, project.settings.spark, project.directory)
        return on_spark.mine(
            cluster, method, self._job(context, spark.source(cluster, self._input, project.directory)), self.options
        )

    def _job(self, context: Context, source: Name) -> Job:
        db, previous, method = context.db, context.previous, self.model.settings.method
        others = {option: db.view(option, query.sql) for option, query in self.model.tables.items()}
        job = job_for(db, self.options, source, context.records, context.progress, context.project.settings.calendar)
        job = replace(job, target=self.name, tables=others)
        if not previous or previous.definition.method != method or context.request.full_refresh:
            return job
        tables = previous.state.tables
        if previous.key != self.key:
            tables = {
                key: db.view("renamed", compose("from {}", context.published.table(db, each)))
                for key, each in tables.items()
            }
        same_options = self._meaning(previous.definition) == self._meaning(context.definition)
        same_options = (
            same_options and not context.erasing.pending and not self._was_fitted_on_a_withdrawn_load(context, previous)
        )
        added = self._added(context) if same_options and not context.is_redefined else None
        return replace(
            job, previous=tables, same_options=same_options, added=db.view("added", added) if added else None
        )

    def _meaning(self, definition: ModelDefinition) -> ModelDefinition:
        """What decides the fit. Every default is spelled out, so that a release which adds an option keeps it."""
        if definition.method != self.model.settings.method:
            return definition
        options = type(self.options).model_construct(**definition.options)
        fitting = options.model_dump(mode="json", warnings=False, exclude={*options.applied_after_fitting})
        return replace(definition, options=fitting | options.in_effect())

    def _was_fitted_on_a_withdrawn_load(self, context: Context, previous: ModelRecord) -> bool:
        sources = SOURCE.among({each.key: each for each in upstream(context.records, map(folded, self.inputs))})
        revisions = (revision for source in sources for revision in source.state.revisions)
        return any(each.since_run <= previous.state.fitted_in_run < each.in_run for each in revisions)

    def _added(self, context: Context) -> Sql | None:
        """The new rows of the input, where an incremental update is sure to equal mining afresh.

        The input must be a fact or a source that has only grown, and `where` must judge a row by that row alone.
        """
        table = parse.table_name(self.model.settings.from_)
        change = context.change_of(self.inputs[0]) if table and len(self.inputs) == 1 else None
        if not table or not change or not change.only_grew or not self._filters_row_by_row(context):
            return None
        if fact := FACT.find(context.records, self.inputs[0]):
            name = fact.name.last.removeprefix("fact_")
            if folded(table) == folded(wide_view(name)):
                return Wide(context.db, context.project, name, fact.state.source_columns).query(change.added)
        elif not SOURCE.find(context.records, self.inputs[0]):
            return None
        return compose("from {} where _file in ({})", self.inputs[0], change.added or None)

    def _filters_row_by_row(self, context: Context) -> bool:
        where = self.options.where or ""
        has_subquery = any(word in ("select", "from") for word, _ in parse.calls(where))
        environments = context.functions.environment(where), context.previous and context.previous.state.environment
        return (
            not has_subquery
            and all(each == SqlEnvironment() for each in environments)
            and not context.functions.is_random(where)
        )
