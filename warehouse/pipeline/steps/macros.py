"""The steps that store macros: those that every warehouse has, and a project's own."""

import zlib
from dataclasses import dataclass

import warehouse
from warehouse.engine.render import Name, Sql
from warehouse.errors import OptionError
from warehouse.mining import registry, udfs
from warehouse.pipeline.steps.base import BuildContext, Built, Step
from warehouse.project.macros import DeclaredMacro
from warehouse.project.project import Project
from warehouse.state.records import MACRO, MACROS, Empty, MacroDefinition, MacrosDefinition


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


@dataclass(frozen=True, eq=False)
class DeclaredMacroStep(Step[MacroDefinition, Empty]):
    kind = MACRO

    macro: DeclaredMacro

    @property
    def has_table(self) -> bool:
        return False

    def definition(self, project: Project) -> MacroDefinition:
        return MacroDefinition(self.macro.definition)

    def build(self, context: BuildContext[MacroDefinition, Empty]) -> Built[Empty]:
        macro, name = self.macro, self.name.last.lower()
        if context.functions.is_builtin(name) or name in (*registry.FUNCTIONS, *udfs.UDFS):
            raise OptionError((), f'there is a function "{name}" already, which this would hide. Rename the macro.')
        definition = Sql(macro.definition)
        context.outputs.define_macro(self.name, definition, macro.parameters, returns_table=macro.returns_table)
        return Built(Empty())
