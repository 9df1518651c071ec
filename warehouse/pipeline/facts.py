"""The steps that build a fact, and that tidy the star once all facts are in."""

from dataclasses import asdict, dataclass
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


def fact_layout(project: Project, name: str) -> dict[str, Any]:
    """What decides a fact table's rows and columns. Measures do not, unless it adds them up."""
    fact = project.facts[name]
    own = fact.model_dump(mode="json", exclude_defaults=True, exclude=set() if fact.aggregate else {"measures"})
    keys = [[link.role, *link.key] for link in links_of(project, fact)]
    return {**own, "keys": keys, "timezone": project.settings.timezone}


@dataclass(eq=False)
class FactStep(Step):
    kind = "fact"

    fact_name: str
    fact: Fact
    holds_source: bool  # whether its source is stored nowhere else

    def declaration(self, project: Project) -> dict[str, Any]:
        return {
            "layout": {**fact_layout(project, self.fact_name), "holds_source": self.holds_source},
            "measures": {name: measure.model_dump(mode="json") for name, measure in self.fact.measures.items()},
            "refers_to": [target for target, _ in self.fact.roles.values()],
        }

    def build(self, run: Run) -> Change | None:
        db, project = run.db, run.project
        loaded = [change for name in self.fact.from_ if (change := run.change_of(staging_table(name), self))]
        afresh = run.is_redeclared(self, "layout") or any(change.rebuilt for change in loaded)
        afresh = afresh or (bool(loaded) and self._needs_grouping(project))
        added = frozenset[int]().union(*(change.added for change in loaded))
        touched = frozenset[int]().union(*(change.touched for change in loaded))
        if touched and not (afresh or self.holds_source):  # the ledger has done this for a source stored here
            db.run(compose("delete from {} where _file in ({})", self.name, touched))
        reached = project.reached_from(self.fact)
        members = {name: change for name in reached if (change := run.change_of(dimension_table(name), self))}
        rekeyed = [] if afresh else self._rekey(run, members)

        rebuilt = afresh or any(change.rebuilt for change in members.values())
        reshaped = rebuilt or run.is_redeclared(self)
        run.claim(self, self.name)
        if loaded or reshaped:  # even with no rows to add, this checks the columns and their types
            self._load(run, loaded, None if afresh else added | touched)
        wide = self._widen(run, reshaped)
        altered = wide.altered({name: change.altered for name, change in members.items()}, rekeyed)
        if reshaped or loaded or rekeyed or altered:
            return Change(rebuilt=rebuilt, added=added, touched=touched, altered=altered)
        return None

    def _rekey(self, run: Run, members: dict[str, Change]) -> list[str]:
        """Points rows at the versions now in force. Returns the roles in which any row has moved."""
        moved = {name: change.moved for name, change in members.items() if change.moved}
        links = [link for link in links_of(run.project, self.fact) if link.dimension in moved]
        return [
            link.role for link in links if facts.rekey(run.db, run.project, self.fact_name, link, moved[link.dimension])
        ]

    def _load(self, run: Run, loaded: list[Change], files: frozenset[int] | None) -> None:
        """Adds the rows of some files, or stores all rows afresh."""
        db = run.db
        if self.holds_source:
            none = compose("select * exclude (_row) from {} limit 0", rows_view(self.fact_name))
            rows = (loaded and loaded[0].pending) or db.view("none", none)
        else:
            rows = self._staged_rows(run, files)
        columns = run.memory(self.name)["columns"] = [column for column in db.columns(rows) if column != "_file"]
        kept = [*stored_columns(run.project, self.fact_name, columns), "_file"]
        query = keyed(db, rows, links_of(run.project, self.fact), kept, self.fact.time)
        if files is None:
            run.store(self, self.name, query)
        else:
            db.run(compose("insert into {} by name\n{}", self.name, query))
        db.drop(rows)

    def _widen(self, run: Run, reshaped: bool) -> Wide:
        """Keeps the fact's views, and what the cube needs to know of them."""
        db, memory = run.db, run.memory(self.name)
        if not db.exists(dimension_table(DATE)):  # the view needs it, before the calendar's own step
            tidy.write_calendar(db, [])
        wide = Wide(db, run.project, self.fact_name, memory["columns"])
        views = {wide_view(self.fact_name): wide.query()}
        views |= {rows_view(self.fact_name): wide.source_rows()} if self.holds_source else {}
        for view, query in views.items():
            if reshaped or not db.exists(view):
                run.store(self, view, query, "view")
            else:
                run.claim(self, view, "view")
        memory.update(time=self.fact.time, attributes=wide.origins(), hierarchies=wide.hierarchies())
        memory["joins"] = [asdict(join) for join in wide.joins]
        return wide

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
