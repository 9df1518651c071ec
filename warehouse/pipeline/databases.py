"""The step that loads a query on an operational database. Each fetch that differs is a load, like a file."""

from dataclasses import dataclass, field
from uuid import uuid4

from warehouse.engine.render import Name, compose
from warehouse.pipeline.disk import stat_of
from warehouse.pipeline.fetching import AT_EDGE, fetch
from warehouse.pipeline.files import FilePlan, Found
from warehouse.pipeline.meta import Load
from warehouse.pipeline.sources import SourceStep, source_label
from warehouse.pipeline.step import Change, Run
from warehouse.project.databases import DatabaseSource


@dataclass(eq=False)
class DatabaseStep(SourceStep):
    source: DatabaseSource
    _position: dict[str, str | None] = field(default_factory=dict)

    def is_volatile(self) -> bool:
        return True

    def news(self, run: Run) -> str | None:
        if run.workshop is None:
            return "its database may have changed"  # a dry run asks it nothing
        return "its database has changed" if self.plan(run).new else None

    def build(self, run: Run) -> Change:
        change = super().build(run)
        run.memory(self.name).update(self._position)
        return change

    def _find_plan(self, run: Run) -> FilePlan:
        assert run.workshop
        name, earlier = source_label(self.name), run.earlier(self)
        kept = [load for load in run.loads if load.source == name]
        if run.request.unload:
            return FilePlan([], kept)
        now = self.declaration(run.project)
        resumes = earlier and all(earlier.declaration[part] == now[part] for part in ("format", "columns"))
        last = earlier.memory if earlier and resumes and not run.request.full_refresh else {}

        path = run.workshop / f"{uuid4().hex}.parquet"
        since = fetch(self.source, run.project.directory, last.get("since"), path)
        prints = "select concat(count(*), ' ', sum(hash(fetched))) from read_parquet({}) as fetched where {} in ({})"
        whole, edge = (run.db.value(compose(prints, path, Name(AT_EDGE), which)) for which in (["yes", "no"], "yes"))
        if whole == last.get("edge"):
            return FilePlan([], kept)
        self._position = {"since": since, "edge": edge}

        load = Load(run.new_file_id(), name, f"query {name}", None, path.stat().st_size, uuid4().hex)
        plan = FilePlan([Found(load.path, path, stat_of(path), load.sha256)], kept, [load])
        for old in [each for each in kept if each.status == "loaded" and not self.source.cursor]:
            if any(dimension.history for dimension in self.dimensions):
                plan.restate(old, "overwritten")
            else:
                plan.remove(old)
        return plan
