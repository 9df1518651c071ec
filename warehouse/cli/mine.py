"""`warehouse mine`: a command for each method, with a flag for each field of its options class."""

import inspect
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from warehouse.cli.common import HERE, TARGET_HELP, Format, Output, Project, ShowSql, Verbose, open_project
from warehouse.cli.flags import flag_for, flag_value
from warehouse.errors import OptionError, UsageError


class Methods(TyperGroup):
    """Builds a method's command when it is asked for."""

    def list_commands(self, ctx: Any) -> list[str]:
        from warehouse.mining.registry import FAMILIES

        return list(FAMILIES)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        try:
            return _command(cmd_name)
        except OptionError as error:
            raise UsageError(error.problem[0].upper() + error.problem[1:]) from None


class GroupedHelp(TyperCommand):
    """Lists a method's flags under headings, the few that matter first."""

    groups: Mapping[str, Collection[str]]  # the names of the parameters under each heading

    def format_options(self, ctx: Any, formatter: Any) -> None:
        records = {each.name: record for each in self.get_params(ctx) if (record := each.get_help_record(ctx))}
        sections = {
            heading: [records.pop(name) for name in names if name in records] for heading, names in self.groups.items()
        }
        sections["Output"] += records.values()
        for heading, lines in sections.items():
            if lines:
                with formatter.section(heading):
                    formatter.write_dl(lines)


app = typer.Typer(cls=Methods, no_args_is_help=True, help="Mine a table, a SELECT or a file, once.")


def _command(name: str) -> Any:
    from warehouse.mining.registry import method
    from warehouse.project.settings import EngineOptions
    from warehouse.project.sources import FileFormat

    chosen = method(name)
    own = {field.alias or name: field for name, field in chosen.options.model_fields.items()}
    fields = {**own, **{key: field for key, field in FileFormat.model_fields.items() if key not in own}}
    fields |= EngineOptions.model_fields
    target_flag = "--project-target" if "target" in own else "--target"

    def mine(
        from_: Annotated[str, typer.Argument(metavar="FROM", help="A table, a SELECT, a file, or - for stdin.")],
        *,
        result: Annotated[str | None, typer.Option(metavar="NAME", help="Give this side result instead.")] = None,
        plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Also draw it, in FILE.html.")] = None,
        show_sql: ShowSql = False,
        project: Project = HERE,
        project_target: Annotated[str | None, typer.Option(target_flag, metavar="NAME", help=TARGET_HELP)] = None,
        format: Format = "table",
        output: Output = None,
        verbose: Verbose = False,
        **flags: Any,
    ) -> None:
        from warehouse.cli.rows import emit

        options = {key: flag_value(fields[key], text) for key, text in flags.items() if text is not None}
        warehouse = open_project(project, project_target)
        if show_sql:
            print(warehouse.mining_sql(name, from_, result=result, **options))
        else:
            emit(warehouse.mine(name, from_, result=result, plot=plot, **options), format, output)

    source, *shared, _ = inspect.signature(mine).parameters.values()
    flags = [flag_for(key, field) for key, field in fields.items()]
    mine.__signature__ = inspect.Signature([source, *flags, *shared])  # type: ignore[attr-defined]
    single = typer.Typer(add_completion=False, rich_markup_mode=None)
    single.command(name, cls=GroupedHelp, help=inspect.getdoc(chosen.function))(mine)
    command = typer.main.get_command(single)
    assert isinstance(command, GroupedHelp)
    command.groups = {
        "Arguments": ["from_"],
        "Main options": [*(key for key, field in own.items() if field.is_required()), *chosen.options.main_options],
        "More options": own,
        "Output": [],
        "Reading a file": FileFormat.model_fields,
        "Spark": EngineOptions.model_fields,
    }
    return command
