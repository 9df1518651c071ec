"""Describes a declaration's fields, for `--help` and the reference."""

from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo


def choices(annotation: Any) -> list[str]:
    """The words that a field takes, if it takes nothing else."""
    if get_origin(annotation) is Literal:
        return [str(word) for word in get_args(annotation)]
    members = [choices(member) for member in get_args(annotation) if member is not type(None)]
    return [word for words in members for word in words] if all(members) else []


def default_text(field: FieldInfo) -> str:
    """The default as a user would type it, or nothing if there is none to show."""
    default = None if field.is_required() else field.get_default(call_default_factory=True)
    if isinstance(default, list | tuple):
        return ",".join(map(str, default))
    if default is None or isinstance(default, dict):
        return ""
    return str(default).lower() if isinstance(default, bool) else str(default)
