"""The step that publishes a mart as a file of its own."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from warehouse.engine import publish
from warehouse.engine.session import Session
from warehouse.errors import OptionError
from warehouse.pipeline.files import stat_of
from warehouse.pipeline.steps.base import Assessment, BuildContext, Built, PlanContext, Step
from warehouse.project.project import Project, folded
from warehouse.serve.mart_file import is_mart_file, write_mart
from warehouse.state.records import MART_FILE, AnyRecord, MartFileDefinition, MartFileState, Record


@dataclass(frozen=True, eq=False)
class MartFileStep(Step[MartFileDefinition, MartFileState]):
    kind = MART_FILE
    is_export = True

    path: Path

    @property
    def has_table(self) -> bool:
        return False

    def definition(self, project: Project) -> MartFileDefinition:
        return MartFileDefinition(str(project.marts[self.name.parts[0]].settings.file))

    def assess(self, context: PlanContext, previous: Record[MartFileDefinition, MartFileState] | None) -> Assessment:
        """After a crash between publishing the warehouse and this file, it is here that the next run notices."""
        is_intact = previous and previous.state == _state_of(self.path)
        return Assessment(None if is_intact else f"{self.path.name} is not as it was published")

    def build(self, context: BuildContext[MartFileDefinition, MartFileState]) -> Built[MartFileState]:
        is_known = context.previous and context.previous.definition == context.definition
        if self.path.exists() and not is_known and not is_mart_file(self.path):
            raise OptionError("file", f"{self.path} exists, and no run wrote it. Remove it, or name another file.")
        inputs = [context.records[folded(name)] for name in self.inputs]
        draft = publishing_mart(context.db, self.name.parts[0], inputs, self.path, context.request.wait)
        state = _state_of(context.on_publish.enter_context(draft))
        assert state
        return Built(state)


@contextmanager
def publishing_mart(db: Session, mart: str, steps: Iterable[AnyRecord], path: Path, wait: float) -> Iterator[Path]:
    """Writes the outputs of some steps to a draft, which replaces `path` when the block ends well."""
    outputs = [output for record in steps for output in record.outputs]
    tables = [each.name for each in outputs if not each.is_macro and each.name.parts[0] == mart]
    macros = {each.name.last: each.signature_and_body for each in outputs if each.signature_and_body}
    with closing(Session()) as reader, publish.publishing(path, reader, wait) as publisher:
        write_mart(db, mart, tables, macros, publisher.draft)
        publisher.finish_draft()
        yield publisher.draft
        publisher.publish()


def _state_of(path: Path) -> MartFileState | None:
    stat = stat_of(path)
    return MartFileState(stat.size, stat.modified_ns) if stat else None
