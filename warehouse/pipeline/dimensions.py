"""The step that builds a dimension."""

from dataclasses import dataclass
from typing import Any

from warehouse.engine.render import Name, Sql, compose, names, render
from warehouse.pipeline import meta
from warehouse.pipeline.sources import file_order, superseded_table
from warehouse.pipeline.step import Change, Run, Step
from warehouse.project.project import Project, staging_table
from warehouse.project.star import Dimension
from warehouse.project.validate import check_dimension_columns
from warehouse.star import dimensions
from warehouse.star.dimensions import Observed


@dataclass(eq=False)
class DimensionStep(Step):
    kind = "dimension"

    dimension_name: str
    dimension: Dimension

    def declaration(self, project: Project) -> dict[str, Any]:
        return {
            **self.dimension.model_dump(mode="json", exclude_defaults=True),
            "refers_to": [target for target, _ in self.dimension.roles.values()],
            "timezone": project.settings.timezone,
        }

    def build(self, run: Run) -> Change | None:
        db, name = run.db, self.dimension_name
        members = self._members(run) if self.dimension.from_ else self._no_members(run)
        earlier = run.earlier(self)
        keep_keys = False
        if earlier and earlier.declaration["key"] == self.dimension.key:
            old, new = db.columns(self.name), db.columns(members)
            keep_keys = all(
                old[key] == new[key] or ("INT" in old[key] and "INT" in new[key]) for key in self.dimension.key
            )
        derived = dimensions.with_surrogate_keys(db, run.project, name, members, keep_keys)
        if not keep_keys:
            run.store(self, self.name, derived.rows)
            return Change()

        rows = db.step("dimension", derived.rows)
        run.claim(self, self.name)
        columns = db.columns(rows)
        rebuilt = run.is_redeclared(self) or list(columns.items()) != list(db.columns(self.name).items())
        altered = set() if rebuilt else dimensions.altered_columns(db, name, rows)
        if not (rebuilt or altered) and db.count(rows) == db.count(self.name):
            return None
        run.refill(self, compose("from {}", rows), columns)
        if self.dimension.history:  # what a fact already shows of a member stays true when a version ends
            altered -= {"valid_to", "is_current"}
        moved = dimensions.moved_keys(db, run.project, name, derived.before)
        return Change(rebuilt=rebuilt, altered=frozenset(altered), moved=moved)

    def _members(self, run: Run) -> Name:
        columns = {
            name: [each for each in run.db.columns(staging_table(name)) if each != "_file"]
            for name in self.dimension.from_
        }
        check_dimension_columns(self.dimension_name, self.dimension, columns)
        attributes = self.dimension.attributes_among(next(iter(columns.values())))

        def file_name(file: int) -> str:
            path = run.db.value(compose("select path from {} where file_id = {}", meta.FILES, file))
            return str(path or " or ".join(self.dimension.from_))

        inputs = [self._observed(run, name) for name in self.dimension.from_]
        return dimensions.versions(run.db, self.dimension, attributes, inputs, file_name)

    def _no_members(self, run: Run) -> Name:
        """A dimension that is just keys gets them as it is referred to. Their types are those of the first to refer."""
        for table, role in run.project.references(self.dimension_name)[:1]:
            referrer = run.project.referrers[table]
            first = referrer.from_[0]
            if source := run.project.sources.get(first):
                types = {name: column.sql_type for name, column in source.output.items()}
            else:
                types = {name: Sql(kind) for name, kind in run.db.columns(staging_table(first)).items()}
            kinds = [types.get(column, Sql("varchar")) for column in referrer.roles[role][1]]
            nulls = [
                compose("cast(null as {}) as {}", *pair) for pair in zip(kinds, names(self.dimension.key), strict=True)
            ]
            return run.db.step("versions", compose("select {} limit 0", nulls))
        raise self.origin.error("nothing refers to this dimension, and it has no `from`, so it would stay empty.")

    def _observed(self, run: Run, name: str) -> Observed:
        table = staging_table(name)
        if name in run.project.sources:
            both = "select *, rowid as _row from {} union all by name select *, rowid as _row from {}"
            return Observed(compose(both, table, superseded_table(table)), file_order(table), run.project.day_of(name))
        rows = compose("select *, {} as _file from {}", -run.run_id, table)
        if self.dimension.history or self._has_snapshots(run, name):
            rows = compose("from {}", self._snapshots(run, name, rows))
        view = run.db.step("observed", rows)
        return Observed(compose("select *, rowid as _row from {}", view), render("star/snapshot_order", rows=view))

    def _snapshots(self, run: Run, transform: str, current: Sql) -> Name:
        """A transform shows only the present, so each state it has been seen in is kept."""
        table = self._snapshot_table(transform)
        if not self._has_snapshots(run, transform) or (run.request.full_refresh and run.request.unreadable == "drop"):
            run.store(self, table, current)
            return table
        run.claim(self, table)
        latest = compose("select * exclude (_file) from {0} where _file = (select min(_file) from {0})", table)
        now = staging_table(transform)
        if run.db.columns(latest) != run.db.columns(now) or not _same_rows(run, run.db.view("latest", latest), now):
            run.store(self, table, compose("from {} union all by name {}", table, current))
        return table

    def _has_snapshots(self, run: Run, transform: str) -> bool:
        return run.earlier(self) is not None and run.db.exists(self._snapshot_table(transform))

    def _snapshot_table(self, transform: str) -> Name:
        return Name("meta", f"snapshots of {transform} for {self.dimension_name}")


def _same_rows(run: Run, one: Name, other: Name) -> bool:
    query = "select exists (select {0} from {1} except all select {0} from {2})"
    differ = compose(query, names(run.db.columns(one)), one, other)
    return run.db.count(one) == run.db.count(other) and not run.db.value(differ)
