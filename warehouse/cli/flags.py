"""Makes flags of the fields of a declaration, so that a new setting needs no code here."""

import inspect
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, get_args, get_origin

import typer
from typer.core import TyperCommand

from warehouse.cli.common import split_list

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo


class WithFileFlags(TyperCommand):
    """A command that takes every file setting as a flag. They are added on demand, to keep start-up short."""

    def get_params(self, ctx: Any) -> list[Any]:
        own = super().get_params(ctx)
        return [*own[: len(self.params)], *self._file_flags, *own[len(self.params) :]]  # --help stays last

    def invoke(self, ctx: Any) -> Any:
        """Hands the settings that were given to the command as `ctx.obj`."""
        from warehouse.project.sources import FileFormat

        given = {key: ctx.params.pop(key) for key in FileFormat.model_fields}
        ctx.obj = {
            key: flag_value(FileFormat.model_fields[key], text) for key, text in given.items() if text is not None
        }
        return super().invoke(ctx)

    @cached_property
    def _file_flags(self) -> list[Any]:
        from warehouse.project.sources import FileFormat

        def takes_flags() -> None: ...

        flags = [flag_for(key, field) for key, field in FileFormat.model_fields.items()]
        takes_flags.__signature__ = inspect.Signature(flags)  # type: ignore[attr-defined]
        single = typer.Typer(add_completion=False, rich_markup_mode=None)
        single.command()(takes_flags)
        return list(typer.main.get_command(single).params)


def flag_for(key: str, field: "FieldInfo") -> inspect.Parameter:
    """Flags are read as text. The options class converts and checks them, as it does for YAML."""
    from warehouse.mining.method import NAMES_COLUMNS
    from warehouse.project.describe import choices, default_text

    flag = key.replace("_", "-")
    kinds = set(_kinds(field.annotation)) - {type(None)}
    default = "required" if field.is_required() else default_text(field) and f"default: {default_text(field)}"
    about = f"{field.description}  [{default}]" if default else field.description
    annotation: Any
    if kinds == {bool}:
        annotation = Annotated[bool | None, typer.Option(f"--{flag}/--no-{flag}", help=about, show_default=False)]
    else:
        metavar = "A,B" if list in kinds else "|".join(choices(field.annotation)) or "VALUE"
        metavar = "COLUMN" if metavar == "VALUE" and NAMES_COLUMNS in field.metadata else metavar
        annotation = Annotated[str | None, typer.Option(f"--{flag}", metavar=metavar, help=about)]
    return inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def flag_value(field: "FieldInfo", text: str | bool) -> object:
    """Lists are comma-separated, and so are mappings: `a=1,b=2`."""
    kinds = set(_kinds(field.annotation))
    if isinstance(text, bool):
        return text
    if "=" in text and any(kind is dict or hasattr(kind, "model_fields") for kind in kinds):
        return dict(pair.rpartition("=")[::2] for pair in split_list(text))
    return split_list(text) if kinds & {list, tuple} else text


def _kinds(annotation: Any) -> Iterator[Any]:
    """The outermost types that an annotation allows."""
    origin = get_origin(annotation)
    if origin is Annotated:
        yield from _kinds(get_args(annotation)[0])
    elif origin in (list, tuple, dict, None):
        yield origin or annotation
    else:
        for member in get_args(annotation):
            yield from _kinds(member)
