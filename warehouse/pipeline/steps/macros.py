"""The step that stores the macros that every warehouse has."""

import zlib

import warehouse
from warehouse.engine.render import Name
from warehouse.pipeline.steps.base import BuildContext, Built, Step
from warehouse.project.project import Project
from warehouse.state.records import MACROS, Empty, MacrosDefinition


class MacrosStep(Step[MacrosDefinition, Empty]):
    kind = MACROS

    @property
    def has_table(self) -> bool:
        return False

    def definition(self, project: Project) -> MacrosDefinition:
        return MacrosDefinition(warehouse.__version__, zlib.crc32(ascii(project.descriptions).encode()))

    def build(self, context: BuildContext[MacrosDefinition, Empty]) -> Built[Empty]:
        from warehouse.serve.macros import stored_macros

        for name, macro in stored_macros().items():
            context.outputs.store_macro(Name("main", name), macro)
        return Built(Empty())
