"""The steps that build a fact, and that tidy the star once all facts are in."""

from dataclasses import dataclass
from typing import Any

from warehouse.engine.render import Name, Sql, compose, names, quote
from warehouse.pipeline.sources import file_order, rows_view
from warehouse.pipeline.step import Change, Run, Step
from warehouse.project.project import Project, dimension_table, staging_table, wide_view
from warehouse.project.star import DATE, Fact
from warehouse.project.validate import check_fact_columns
from warehouse.star import facts, tidy
from warehouse.star.links import keyed, links_of
from warehouse.star.wide import Wide, stored_columns


def fact_layout(project: Project, name: str) -> list[Any]:
    """What decides a fact table's rows and columns. Measures do not, unless it adds them up."""
    fact = project.facts[name]
    own = fact.model_dump(mode="json", exclude_defaults=True, exclude=set() if fact.aggregate else {"measures"})
    keys = [link.key for link in links_of(project, fact)]
    return [own, list(fact.roles), keys, project.settings.timezone]


@dataclass(eq=False)
class FactStep(Step):
    kind = "fact"

    fact_name: str
    fact: Fact
    holds_source: bool  # whether its source is stored nowhere else

    def declaration(self, project: Project) -> dict[str, Any]:
        measures = {name: measure.model_dump(mode="json") for name, measure in self.fact.measures.items()}
        return {"layout": [fact_layout(project, self.fact_name), self.holds_source], "measures": measures}

    def build(self, run: Run) -> Change:
        db, project = run.db, run.project
        loaded = [change for name in self.fact.from_ if (change := run.change_of(staging_table(name), self))]
        afresh = run.is_redeclared(self, "layout") or any(change.rebuilt for change in loaded)
        afresh = afresh or (bool(loaded) and self._needs_grouping(project))
        added = frozenset[int]().union(*(change.added for change in loaded))
        touched = frozenset[int]().union(*(change.touched for change in loaded))
        links = links_of(project, self.fact)

        rekeyed = 0
        if not afresh:
            if touched and not self.holds_source:  # the ledger has done this for a source stored here
                db.run(compose("delete from {} where _file in ({})", self.name, touched))
            for link in links:
                if not link.is_date and (change := run.change_of(link.table, self)) and change.moved:
                    rekeyed += facts.rekey(db, project, self.fact_name, link, change.moved)

        if self.holds_source:
            rows = (loaded and loaded[0].pending) or db.view(
                "none", compose("select * exclude (_row) from {} limit 0", rows_view(self.fact_name))
            )
        else:
            rows = self._staged_rows(run, None if afresh else added | touched)
        columns = [column for column in db.columns(rows) if column != "_file"]
        query = keyed(db, rows, links, [*stored_columns(project, self.fact_name, columns), "_file"], self.fact.time)
        if afresh:
            run.store(self, self.name, query)
        else:
            run.claim(self, self.name)
            db.run(compose("insert into {} by name\n{}", self.name, query))
        db.drop(rows)

        if not db.exists(dimension_table(DATE)):  # the view needs it, before the calendar's own step
            tidy.write_calendar(db, [])
        wide = Wide(db, project, self.fact_name, columns)
        views = {wide_view(self.fact_name): wide.query()}
        views |= {rows_view(self.fact_name): wide.source_rows()} if self.holds_source else {}
        members = [run.change_of(dimension_table(name), self) for name in project.reached_from(self.fact)]
        reshaped = afresh or run.is_redeclared(self) or any(change and change.rebuilt for change in members)
        for view, query in views.items():
            if reshaped or not db.exists(view):
                run.store(self, view, query, "view")
            else:
                run.claim(self, view, "view")
        run.memory(self.name).update(
            columns=columns, time=self.fact.time, attributes=wide.origins(), hierarchies=wide.hierarchies()
        )
        altered = afresh or rekeyed > 0 or any(change and change.rebuilt for change in members)
        return Change(rebuilt=altered, added=added, touched=touched)

    def _needs_grouping(self, project: Project) -> bool:
        """Whether it takes more to reach the grain than its one source's key has done."""
        first, *others = self.fact.from_
        keyed_already = not others and first in project.sources and set(project.key_of(first)) == set(self.fact.grain)
        return self.fact.aggregate or (bool(self.fact.grain) and not keyed_already)

    def _staged_rows(self, run: Run, files: frozenset[int] | None) -> Name:
        """The rows to load: all, or those of some files."""
        db, fact = run.db, self.fact
        tables = {name: staging_table(name) for name in fact.from_}
        columns = {name: [each for each in db.columns(table) if each != "_file"] for name, table in tables.items()}
        check_fact_columns(fact, columns)
        parts = [
            compose(
                "select {}, {} as _file from {}",
                names(column for column in columns[name] if column not in fact.omit),
                Name("_file") if name in run.project.sources else Sql("cast(null as integer)"),
                table,
            )
            for name, table in tables.items()
        ]
        query = Sql("\nunion all by name\n".join(map(quote, parts)))
        rows = db.view(
            "staged",
            query if files is None else compose("from ({}) where _file in ({})", query, files or None),
        )
        return (
            facts.at_grain(db, fact, rows, file_order(*tables.values())) if self._needs_grouping(run.project) else rows
        )


@dataclass(eq=False)
class CalendarStep(Step):
    """Comes after all facts: fits core.dim_date to them, and checks every reference in the star."""

    kind = "dimension"

    def build(self, run: Run) -> Change | None:
        db, project = run.db, run.project
        changes = {name: run.change_of(name, self) for name in self.inputs}
        # Where rows were only added, no member has become needless, and the earlier references still hold.
        only_grew = not run.is_redeclared(self) and all(each.only_grew for each in changes.values() if each)
        earlier = run.earlier(self)
        if earlier and not (only_grew and len(earlier.inputs) == len(self.inputs)):
            depth = {name: len(project.reached_from(each)) for name, each in project.dimensions.items()}
            for name in sorted(depth, key=depth.__getitem__, reverse=True):  # those that refer to others first
                tidy.prune_inferred_members(db, project, name)
        years, memory = tidy.years_spanned(db, project), run.memory(self.name)
        changed = run.is_redeclared(self) or memory["years"] != years
        run.records[self.key].outputs.append(["table", *self.name.parts])
        if changed:
            tidy.write_calendar(db, years)
        memory["years"] = years
        for table, referrer in project.referrers.items():
            change = changes[table]
            if change or not only_grew:
                files = change.added if change and only_grew and isinstance(referrer, Fact) else None
                facts.check_references(db, project, table, files)
        return Change() if changed else None
