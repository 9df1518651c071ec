"""A project's variables, and `${NAME}` in its settings and paths."""

import datetime as dt
import re
from collections.abc import Mapping
from contextlib import suppress

from warehouse.errors import OptionError, UsageError
from warehouse.project.declaration import Origin
from warehouse.project.documents import BooleanText, parse_yaml
from warehouse.project.invocation import Invocation, Typed

REFERENCE = re.compile(r"\$(?P<escape>\$)?\{(?P<name>\w+)(?::-(?P<default>[^}]*))?\}")
KINDS: dict[str, type | tuple[type, ...]] = {"true or false": bool, "a number": (int, float), "a date": dt.date}


def overridden(declared: Mapping[str, object], invocation: Invocation) -> dict[str, object]:
    """The declared variables, and over them those that a command was given."""
    declared = {name: _with_booleans(value) for name, value in declared.items()}
    return declared | {name: _value(name, value, declared.get(name)) for name, value in invocation.vars.items()}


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

    return REFERENCE.sub(value, text) if "$" in text else text


def _with_booleans(value: object) -> object:
    if isinstance(value, list):
        return [*map(_with_booleans, value)]
    if isinstance(value, dict):
        return {key: _with_booleans(each) for key, each in value.items()}
    return value.lower() == "true" if isinstance(value, BooleanText) else value


def _value(name: str, given: object, declared: object) -> object:
    """What is typed is of the declared value's kind. If there is none, it means what it would in YAML."""
    if not isinstance(given, Typed):
        return _with_booleans(given)
    if isinstance(declared, list) and not given.startswith("["):
        return [_value(name, Typed(each), next(iter(declared), None)) for each in given.split(",") if each]
    value: object = str(given)
    with suppress(UsageError):
        parsed = _with_booleans(parse_yaml(given, "").node)
        is_collection = isinstance(parsed, list | dict) and given.startswith(("[", "{"))
        value = parsed if is_collection or str(parsed).lower() == given.lower() else value
    if _kind(declared) and _kind(declared) != _kind(value):
        raise OptionError("var", f'{name} is {_kind(declared)}, which "{given}" is not.')
    return str(given) if isinstance(declared, str) else value


def _kind(value: object) -> str | None:
    return next((kind for kind, types in KINDS.items() if isinstance(value, types)), None)
