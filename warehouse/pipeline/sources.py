"""The step that loads a source's files into its ledger."""

from dataclasses import dataclass, field
from typing import Any

from warehouse.engine.render import Name, Sql, compose, names, render
from warehouse.errors import counted
from warehouse.pipeline import guards, meta
from warehouse.pipeline.files import FilePlan, OnChange, plan_files
from warehouse.pipeline.meta import Load
from warehouse.pipeline.reading import read_loads
from warehouse.pipeline.step import Change, Run, Step
from warehouse.project.project import Project, fact_table
from warehouse.project.sources import FILE_DATE, Source
from warehouse.project.star import Dimension
from warehouse.star.facts import require_unique
from warehouse.star.ledger import Ledger

# Settings that say which files to take, not what their rows mean.
HANDLING = {"path", "max_rejects", "on_change", "overlap", "replace_by", "day", "key"}


def source_label(table: Name) -> str:
    """What meta.files calls a source: `sales`, or `MART.sales`."""
    return (table.last if table.parts[0] == "staging" else str(table)).lower()


def superseded_table(source: Name) -> Name:
    return Name("meta", f"superseded {source_label(source)}")


def rows_view(fact: str) -> Name:
    """The rows of a source that is stored only in its fact."""
    return Name("meta", f"rows of {fact}")


def live_rows(table: Name, home: str | None) -> Sql:
    return compose("from {}", rows_view(home)) if home else compose("select *, rowid as _row from {}", table)


def file_order(*sources: Name) -> Sql:
    return render("star/file_order", sources=[source_label(source) for source in sources])


@dataclass(eq=False)
class SourceStep(Step):
    kind = "source"

    source: Source
    row_key: list[str]
    day: str | None
    feeds_facts: bool = True  # or anything else that adds its rows up
    dimensions: list[Dimension] = field(default_factory=list)  # those that read it
    home: str | None = None  # the fact in which alone its rows are stored
    home_layout: object = None
    _plan: FilePlan | None = None

    def declaration(self, project: Project) -> dict[str, Any]:
        meaning = self.source.model_dump(mode="json", exclude=HANDLING, exclude_defaults=True)
        columns = meaning.pop("columns")
        for column in columns.values():
            column.pop("optional", None)
        if any(column.type.startswith("timestamp") for column in self.source.columns.values()):
            meaning["project_timezone"] = project.settings.timezone
        return {
            "format": {**meaning, "key": sorted(self.row_key)},
            "columns": columns,
            "layout": [list(columns), self.source.replace_by and self.day, self.home, self.home_layout],
        }

    def plan(self, run: Run) -> FilePlan:
        self._plan = self._plan or self._find_plan(run)
        return self._plan

    def news(self, run: Run) -> str | None:
        return self.plan(run).reason

    def build(self, run: Run) -> Change:
        db, plan = run.db, self.plan(run).copy()  # a run that drops a failed unit builds the others again
        afresh = run.is_redeclared(self)
        reread = self._to_reread(run, plan) if run.is_redeclared(self, "format", "columns") else []
        rows = read_loads(run, self, plan, reread)
        for old, new in plan.doubtful:
            if old not in plan.kept:
                continue
            if not (lost := guards.rows_lost(run, self, self._earlier_rows(run, [old]), rows, new)):
                plan.remove(old)
            elif self._on_change == "stop":
                raise guards.changed_file(self.source, old, lost)

        fresh = {load.file_id for load in reread}
        if afresh and (carried := [load for load in plan.kept if load.file_id not in fresh]):
            self._carry_over(run, carried, rows)
        gone = {load.file_id for load in (*plan.removed, *plan.unloaded)}
        meta.forget(db, meta.REJECTS, gone)
        meta.forget(db, meta.FILES, gone)
        meta.save_loads(
            db,
            list({load.file_id: load for load in (*plan.unloaded, *plan.restated, *reread, *plan.new)}.values()),
        )
        return self._enter(run, plan, rows, gone, afresh)

    def rows(self, run: Run) -> int | None:
        return None if self.home else super().rows(run)

    def _find_plan(self, run: Run) -> FilePlan:
        undated = any(not dimension.effective for dimension in self.dimensions)
        uses_date = any(FILE_DATE in (column.sql or "") for column in self.source.columns.values())
        return plan_files(
            run,
            source_label(self.name),
            self.source,
            on_change=self._on_change,
            date_is_data=uses_date or (undated and not self.feeds_facts),
            order_matters=bool(uses_date or self.row_key or self.source.replace_by or self.dimensions),
        )

    @property
    def _on_change(self) -> OnChange:
        if self.source.on_change == "replace" and any(dimension.history for dimension in self.dimensions):
            return "overwrite"
        return self.source.on_change or ("stop" if self.feeds_facts else "overwrite")

    def _enter(self, run: Run, plan: FilePlan, rows: Name, gone: set[int], afresh: bool) -> Change:
        """Takes the rows of undone loads out of the ledger, and puts the new ones in."""
        db, superseded = run.db, superseded_table(self.name)
        if afresh:
            run.store(self, superseded, compose("from {} limit 0", rows))
        run.claim(self, superseded)
        ledger = Ledger(
            db,
            table=fact_table(self.home) if self.home else self.name,
            live=None if afresh else live_rows(self.name, self.home),
            superseded=superseded,
            columns=list(self.source.output),
            files=file_order(self.name),
            key=self.row_key,
            replaced_day=self.source.replace_by and self.day,
        )
        retired = {load.file_id for load in plan.restated if load.status == "overwritten"}
        if gone:
            ledger.remove(gone)
        if retired:
            ledger.retire(retired)
        if self.feeds_facts and not (self.row_key or self.source.replace_by) and self.source.overlap == "stop":
            guards.refuse_overlap(run, self, plan, rows, ledger.live)
        before = db.count(superseded)
        settled = ledger.settle(rows, revive=bool(gone or plan.restated) and not afresh)
        if plan.new and (replaced := db.count(superseded) - before) > 0:
            run.note(self, f"later files replace {counted(replaced, 'row')} of earlier ones.")

        run.memory(self.name)["home"] = self.home
        if not self.home:
            if afresh:
                run.store(self, self.name, compose("from {}", rows))
            else:
                run.claim(self, self.name)
                db.run(compose("insert into {} by name from {}", self.name, rows))
        return Change(
            rebuilt=afresh,
            added=frozenset(load.file_id for load in plan.new),
            touched=frozenset(gone | retired | settled.thinned | settled.revived),
            pending=rows if self.home else None,
        )

    def _to_reread(self, run: Run, plan: FilePlan) -> list[Load]:
        """The loads to read again. Rows that cannot be are kept or dropped only when the user says so."""
        unreadable = [load for load in plan.kept if not plan.file_of(load)]
        if unreadable and run.request.unreadable == "drop":
            for load in unreadable:
                plan.remove(load)
            plan.restated = [load for load in plan.restated if load in plan.kept]
            run.note(self, f"dropped the rows of {counted(len(unreadable), 'load')} that could not be read again.")
        elif unreadable and not run.request.unreadable and not self._means_the_same(run):
            raise guards.unreadable(run, self.name, unreadable)
        return [load for load in plan.kept if plan.file_of(load)]

    def _means_the_same(self, run: Run) -> bool:
        """Whether columns were only added, to be read from later files, or only taken away."""
        earlier, now = run.earlier(self), run.records[self.key].declaration
        if earlier is None or run.request.full_refresh or earlier.declaration["format"] != now["format"]:
            return False
        old, new = earlier.declaration["columns"], now["columns"]
        added = [column for name, column in new.items() if name not in old]
        if any(old[name] != new[name] for name in old.keys() & new.keys()):
            return False
        return not added or (old.keys() <= new.keys() and not any({"sql", "fill"} & each.keys() for each in added))

    def _earlier_rows(self, run: Run, loads: list[Load]) -> Name:
        """Rows that are in the warehouse, live or superseded, as they were declared then."""
        earlier = run.earlier(self)
        assert earlier
        query = compose(
            "from (select * exclude (_row) from ({}) union all by name from {}) where _file in ({})",
            live_rows(self.name, earlier.memory["home"]),
            superseded_table(self.name),
            [load.file_id for load in loads],
        )
        return run.db.view("earlier", query)

    def _carry_over(self, run: Run, loads: list[Load], rows: Name) -> None:
        """Adds the rows of earlier loads to `rows`, without reading their files."""
        db, earlier = run.db, self._earlier_rows(run, loads)
        old, new = db.columns(earlier), db.columns(rows)
        shared = [column for column in new if column in old]
        for column in shared:
            if old[column] != new[column]:
                guards.refuse_lossy_cast(run, self, earlier, column, old[column], new[column])
        db.run(compose("insert into {} by name select {} from {}", rows, names(shared), earlier))
        if self.row_key and run.is_redeclared(self, "format", "columns"):
            advice = f"Rows loaded earlier do not fit the key of {self.name}. Put their files back, or change it."
            require_unique(db, rows, [*self.row_key, "_file"], advice)
