"""A project's variables, and `${NAME}` in its settings and paths."""

import re
from collections.abc import Mapping
from contextlib import suppress

from warehouse.errors import UsageError
from warehouse.project.declaration import Origin
from warehouse.project.documents import parse_yaml
from warehouse.project.invocation import Invocation, Typed

REFERENCE = re.compile(r"\$(?P<escape>\$)?\{(?P<name>\w+)(?::-(?P<default>[^}]*))?\}")


def overridden(declared: Mapping[str, object], invocation: Invocation) -> dict[str, object]:
    """The declared variables, and over them those that a command was given."""
    given = invocation.vars.items()
    return {**declared, **{name: _value(value, declared.get(name)) for name, value in given}}


def expand(text: str, origin: Origin, invocation: Invocation, variables: Mapping[str, object]) -> str:
    """Replaces each `${NAME}` from the environment, or else by the variable of that name, or else its `:-default`."""

    def value(found: re.Match[str]) -> str:
        name = found["name"]
        if found["escape"]:
            return found[0][1:]
        values = [each for each in (invocation.getenv(name), variables.get(name)) if each not in (None, "")]
        if not values and found["default"] is None:
            raise origin.error(
                f"the environment has no {name}. Set it, declare it under `vars`, or write ${{{name}:-DEFAULT}}."
            )
        return str([*values, found["default"]][0])

    return REFERENCE.sub(value, text)


def _value(given: object, declared: object) -> object:
    """What is typed means what it would in YAML, unless the declared value is text."""
    if not isinstance(given, Typed):
        return given
    if isinstance(declared, list) and not given.startswith("["):
        return [_value(Typed(each), next(iter(declared), None)) for each in given.split(",") if each]
    with suppress(UsageError):
        value = parse_yaml(given, "").node
        is_collection = isinstance(value, list | dict) and given.startswith(("[", "{"))
        if not isinstance(declared, str) and (is_collection or str(value).lower() == given):
            return value
    return str(given)
