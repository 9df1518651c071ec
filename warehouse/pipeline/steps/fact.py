"""The step that builds a fact and its wide view."""

from dataclasses import dataclass

from warehouse.engine.render import Name, Sql, compose, names, quote
from warehouse.pipeline.erasure.places import dimension_of
from warehouse.pipeline.loads import order
from warehouse.pipeline.loads.late_rows import require_same_sources
from warehouse.pipeline.loads.ranks import Ranking, claimed
from warehouse.pipeline.measure_checks import check_computed, check_weight
from warehouse.pipeline.steps.base import BuildContext, Built, Change, Step
from warehouse.pipeline.steps.calendar import calendar_definition, write_calendar
from warehouse.project.macros import definitions_called
from warehouse.project.project import Project, dimension_table, staging_table, wide_view
from warehouse.project.star import DATE, Fact
from warehouse.project.validate import check_fact_columns
from warehouse.star import facts
from warehouse.star.links import keyed, links_of
from warehouse.star.wide import Wide, stored_columns
from warehouse.state.loads import rows_view
from warehouse.state.records import CALENDAR, FACT, DumpedSettings, FactDefinition, FactState, StoredMeasure

Context = BuildContext[FactDefinition, FactState]


def fact_layout(project: Project, name: str) -> DumpedSettings:
    """What decides a fact table's rows and columns. Measures do not, unless it adds them up."""
    fact = project.facts[name]
    own = fact.model_dump(
        mode="json",
        exclude_defaults=True,
        exclude={"bridge", "retain", "late_rows", *([] if fact.aggregate else ["measures"])},
    )
    keys = [[link.role, *link.key] for link in links_of(project, fact)]
    return {**own, "keys": keys, "timezone": project.settings.timezone}


@dataclass(frozen=True, eq=False)
class FactStep(Step[FactDefinition, FactState]):
    kind = FACT
    holds_data = True

    fact_name: str
    fact: Fact
    stores_source: bool  # whether its source is stored nowhere else

    def definition(self, project: Project) -> FactDefinition:
        sql = "\n".join(each.sql or each.formula or "" for each in self.fact.measures.values())
        return FactDefinition(
            fact_layout(project, self.fact_name),
            self.stores_source,
            {name: StoredMeasure(**measure.model_dump()) for name, measure in self.fact.measures.items()},
            [target for target, _ in self.fact.roles.values()],
            calendar_definition(project),
            definitions_called(sql, project.macros),
            self.fact.bridge.model_dump() if self.fact.bridge else None,
        )

    def build(self, context: Context) -> Built[FactState]:
        db, project, previous = context.db, context.project, context.previous
        loaded = [change for name in self.fact.from_ if (change := context.change_of(staging_table(name)))]
        has_new_layout = (
            not previous
            or context.request.full_refresh
            or (
                (previous.definition.layout, previous.definition.stores_source)
                != (context.definition.layout, self.stores_source)
            )
        )
        is_reloaded = has_new_layout or any(change.rebuilt for change in loaded)
        is_reloaded = is_reloaded or (bool(loaded) and self._needs_grouping(project))
        added = frozenset[int]().union(*(change.added for change in loaded))
        touched = frozenset[int]().union(*(change.touched for change in loaded))
        if touched and not (is_reloaded or self.stores_source):  # a source that is stored here has done this
            db.run(compose("delete from {} where _file in ({})", self.name, touched))
        reached = project.reached_from(self.fact)
        members = {name: change for name in reached if (change := context.change_of(dimension_table(name)))}
        rekeyed = [] if is_reloaded else self._rekey(context, members)

        rebuilt = is_reloaded or any(change.rebuilt for change in members.values()) or self._means_otherwise(context)
        reshaped = rebuilt or context.is_redefined
        context.outputs.claim(self.name)
        if previous and not (loaded or reshaped):
            columns = previous.state.source_columns
        else:  # even with no rows to add, this checks the columns and their types
            columns = self._load(context, loaded, None if is_reloaded else added | touched)
        if has_new_layout:
            sources_before = previous.definition.layout["from_"] if previous and not context.starts_over else []
            require_same_sources(db, self.name, self.fact, sources_before)
        wide = self._store_views(context, columns, reshaped)
        if self.fact.bridge and self.fact.bridge.weight:
            check_weight(db, context.functions, self.fact_name, self.fact.bridge.weight)
        altered = wide.altered({name: change.altered for name, change in members.items()}, rekeyed)
        state = FactState(
            columns, self.fact.grain, self.fact.time, wide.origins(), wide.hierarchies(), wide.joins, wide.computed
        )
        has_changed = reshaped or loaded or rekeyed or altered
        return Built(state, Change(rebuilt, added, touched, altered) if has_changed else None)

    def _means_otherwise(self, context: Context) -> bool:
        """Whether its wide view may have other values for the same rows and members."""

        def meaning(of: FactDefinition) -> object:
            return of.calendar, of.macros, {name: each.sql for name, each in of.measures.items() if each.sql}

        return not context.previous or meaning(context.previous.definition) != meaning(context.definition)

    def _rekey(self, context: Context, members: dict[str, Change]) -> list[str]:
        """Points rows at the versions now in force. Returns the roles in which any row has moved."""
        db, project = context.db, context.project
        moved = {name: change.moved for name, change in members.items() if change.moved}
        links = [link for link in links_of(project, self.fact) if link.dimension in moved]
        return [link.role for link in links if facts.rekey(db, project, self.fact_name, link, moved[link.dimension])]

    def _load(self, context: Context, loaded: list[Change], files: frozenset[int] | None) -> list[str]:
        """Adds the rows of some loads, or stores all rows anew. Returns the columns that they came with."""
        db, project = context.db, context.project
        if self.stores_source:
            none = compose("select * exclude (_row) from {} limit 0", rows_view(self.fact_name))
            rows = (loaded and loaded[0].pending) or db.view("none", none)
        else:
            rows = self._staged_rows(context, files)
        columns = [column for column in db.columns(rows) if column != "_file"]
        kept = [*stored_columns(project, self.fact_name, columns), "_file"]
        query = keyed(db, rows, links_of(project, self.fact), kept, self.fact.time)
        if files is None:
            context.outputs.store(self.name, query)
        else:
            db.run(compose("insert into {} by name\n{}", self.name, query))
        db.drop(rows)
        return columns

    def _store_views(self, context: Context, columns: list[str], reshaped: bool) -> Wide:
        db = context.db
        written = CALENDAR.find(context.records, dimension_table(DATE))
        if not written or written.definition != context.definition.calendar:  # its own step comes after the views
            write_calendar(db, context.project, [])
        wide = Wide(db, context.project, self.fact_name, columns)
        if reshaped:
            check_computed(db, context.functions, wide)
        views = {wide_view(self.fact_name): wide.query()}
        views |= {rows_view(self.fact_name): wide.source_rows()} if self.stores_source else {}
        for view, query in views.items():
            if reshaped or not db.exists(view):
                context.outputs.store(view, query, "view")
            else:
                context.outputs.claim(view, "view")
        return wide

    def _needs_grouping(self, project: Project) -> bool:
        """Whether it takes more to reach the grain than its one source's key has done."""
        first, *others = self.fact.from_
        keyed_already = not others and first in project.sources and set(project.key_of(first)) == set(self.fact.grain)
        return self.fact.aggregate or (bool(self.fact.grain) and not keyed_already)

    def _staged_rows(self, context: Context, files: frozenset[int] | None) -> Name:
        """The rows to load: all, or those of some loads."""
        db, fact, project = context.db, self.fact, context.project
        tables = {name: staging_table(name) for name in fact.from_}
        columns = {name: [each for each in db.columns(table) if each != "_file"] for name, table in tables.items()}
        check_fact_columns(fact, columns)
        parts = [
            compose(
                "select {}, {} as _file from {}",
                names(column for column in columns[name] if column not in fact.omit),
                Name("_file") if name in project.sources else Sql("cast(null as integer)"),
                table,
            )
            for name, table in tables.items()
        ]
        query = Sql("\nunion all by name\n".join(map(quote, parts)))
        rows = db.view(
            "staged", query if files is None else compose("from ({}) where _file in ({})", query, files or None)
        )
        return self._at_grain(context, rows) if self._needs_grouping(project) else rows

    def _at_grain(self, context: Context, rows: Name) -> Name:
        db, fact = context.db, self.fact
        sources = {
            name.lower(): context.project.sources[name] for name in fact.from_ if name in context.project.sources
        }
        loads = order.merged([load for load in context.loads[label] if load.status == "loaded"] for label in sources)
        ranking = Ranking(db, loads, sources)
        if not fact.aggregate:
            ranking.require_proven(
                compose("from {}", rows),
                claimed(fact.grain),
                [column for column in db.columns(rows) if column != "_file"],
                "",
                matters=lambda winner, loser: winner.source == loser.source,  # between sources, `from` decides
                suspects={
                    file_id
                    for label in sources
                    for file_id in order.in_doubt([load for load in loads if load.source == label], ranking.is_proven)
                },
            )
        erased = {dimension_of(context.project, each) for each in context.erasing.erasures}
        emptied = {column for dimension, columns in fact.roles.values() if dimension in erased for column in columns}
        return facts.at_grain(db, fact, rows, ranking.table(), emptied & {*fact.grain})
