"""The step that publishes a mart as a file of its own."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from warehouse.engine import publish
from warehouse.engine.render import Name
from warehouse.engine.session import Session
from warehouse.errors import OptionError
from warehouse.pipeline.disk import stat_of
from warehouse.pipeline.step import Change, Run, Step
from warehouse.project.project import Project, folded
from warehouse.serve.mart_file import write_mart


@dataclass(eq=False)
class MartFileStep(Step):
    kind = "file"

    path: Path

    def declaration(self, project: Project) -> dict[str, Any]:
        return {"file": project.marts[self.name.parts[0]].settings.file}

    def news(self, run: Run) -> str | None:
        earlier = run.earlier(self)
        intact = earlier and self.path.exists() and stat_of(self.path)[:2] == earlier.memory["size_and_time"]
        return None if intact else f"{self.path.name} is not as it was published"

    def build(self, run: Run) -> Change:
        earlier = run.earlier(self)
        if self.path.exists() and not (earlier and earlier.declaration == run.records[self.key].declaration):
            raise OptionError("file", f"{self.path} exists, and no run wrote it. Remove it, or name another file.")
        return Change()

    def rows(self, run: Run) -> None:
        return None

    @contextmanager
    def publishing(self, run: Run) -> Iterator[None]:
        """Writes a draft, and renames it once the warehouse is out. After a crash between the two, `news` tells."""
        mart, tables, macros = self.name.parts[0], [], {}
        for record in (run.records[folded(name)] for name in self.inputs):
            for kind, schema, name in record.outputs:
                if kind != "table":
                    macros[name] = record.memory["macros"][name]
                elif schema == mart:
                    tables.append(Name(schema, name))
        with closing(Session()) as reader, publish.publishing(self.path, reader, run.request.wait) as publisher:
            draft = publisher.workshop / self.path.name
            write_mart(run.db, mart, tables, macros, draft)
            run.memory(self.name)["size_and_time"] = stat_of(draft)[:2]
            yield
            publisher.publish(draft)
