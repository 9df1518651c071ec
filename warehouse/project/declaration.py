"""What all declarations share: strict keys, and knowing the file and line they came from."""

import re
import reprlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, ClassVar, Self, TypeVar

import duckdb
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError

from warehouse.engine.render import compose
from warehouse.errors import OptionError, UsageError, suggest

T = TypeVar("T")

# A list, where a single value may stand without brackets.
Several = Annotated[list[T], BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])]

NAMES_TABLE = object()  # marks a setting that is a table or a SELECT
IS_CONDITION = object()  # marks a setting that is a SQL condition on the rows of an input


@cache
def _known_zone(zone: str) -> str:
    """DuckDB is the judge, since it does the converting."""
    try:
        with duckdb.connect(config={"threads": 1}) as connection:
            connection.execute(compose("set timezone = {}", zone).text)
    except duckdb.Error:
        raise ValueError(f'"{zone}" is not a time zone. Give a name such as Europe/Oslo, or UTC.') from None
    return zone


TimeZone = Annotated[str, AfterValidator(_known_zone)]


@dataclass(frozen=True)
class Origin:
    """A place in a YAML file. `origin / "key"` is the place of that key."""

    file: str = ""
    line: int = 1
    node: Any = None

    def __truediv__(self, key: str | int) -> "Origin":
        lines = getattr(self.node, "lines", {})
        return Origin(self.file, lines[key], self.node[key]) if key in lines else self

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"

    def error(self, problem: str) -> UsageError:
        return UsageError(f"{self}: {problem}")

    @contextmanager
    def locate_errors(self) -> Iterator[None]:
        """Gives an `OptionError` raised inside the file and line of its option."""
        try:
            yield
        except OptionError as error:
            if not self.file:
                raise
            place = self
            for key in error.path:
                place /= key
            raise place.error(str(error)) from None


class Declaration(BaseModel):
    """Settings from a user. Each field's description is its documentation, everywhere."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True)
    shorthand: ClassVar[str | None] = None  # the setting that a bare value stands for
    _origin: Origin = PrivateAttr(default=Origin())

    @property
    def origin(self) -> Origin:
        return self._origin

    @classmethod
    def settings_marked(cls, mark: object) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items() if mark in field.metadata]

    def texts_marked(self, mark: object) -> dict[str, str]:
        """Those of the settings with a mark that are given."""
        marked = {name: field for name, field in type(self).model_fields.items() if mark in field.metadata}
        return {field.alias or name: text for name, field in marked.items() if (text := getattr(self, name))}

    @classmethod
    def parse(cls, settings: object, origin: Origin | None = None) -> Self:
        """Validates settings. A validator may raise `OptionError` to blame one of them.

        A declaration that stands inside another must raise it from `model_post_init`, or the path to it is lost.
        """
        origin = origin or Origin()
        with origin.locate_errors():
            try:
                declaration = cls.model_validate(settings)
            except ValidationError as error:
                raise _option_error(error.errors(), settings) from None
        declaration._origin = origin
        return declaration

    @model_validator(mode="wrap")
    @classmethod
    def _check_keys(cls, settings: Any, validate: Any) -> Any:
        if cls.shorthand and isinstance(settings, str | list):
            settings = {cls.shorthand: settings}
        try:
            if isinstance(settings, Mapping):
                known = [field.alias or name for name, field in cls.model_fields.items()]
                for key in settings:
                    if key not in known:
                        raise OptionError(str(key), f"there is no such setting. {suggest(str(key), known)}")
            return validate(settings)
        except OptionError as error:  # handed to pydantic, which knows the path that led here
            raise PydanticCustomError("option", "", {"path": error.path, "problem": error.problem}) from None


class Described(Declaration):
    """A declaration of something that ends up in the file, with a comment."""

    description: str | None = Field(None, description="Becomes its comment in the file.", exclude=True)


def _option_error(errors: list[ErrorDetails], settings: Any) -> OptionError:
    """The most telling of pydantic's errors. A union gives one for each of its members."""
    error = max(errors, key=lambda each: (each["type"] == "option", len(_path(each, settings))))
    path, context = _path(error, settings), error.get("ctx", {})
    match error["type"]:
        case "option":
            return OptionError((*path, *context["path"]), context["problem"])
        case "missing":
            return OptionError((*path, error["loc"][-1]), "this setting is required.")
        case "value_error":
            return OptionError(path, str(context["error"]))
        case "literal_error" if all(_path(each, settings) != path for each in errors if each != error):
            words = re.findall(r"'(.*?)'", context["expected"])
            return OptionError(
                path, f'"{error["input"]}" is not one of its choices. {suggest(str(error["input"]), words)}'
            )
        case "model_type" | "dict_type":
            return OptionError(
                path, f"expected settings in the form `name: value`, but got {reprlib.repr(error['input'])}."
            )
    messages = [each["msg"].split(", unable")[0] for each in errors if _path(each, settings) == path]
    wishes = [message.removeprefix("Input should be ") for message in messages]
    wish = " or ".join(dict.fromkeys(wishes))
    lead = "should be " if error["msg"].startswith("Input should be ") else ""
    return OptionError(path, f"{lead}{wish[0].lower()}{wish[1:]} (got {reprlib.repr(error['input'])}).")


def _path(error: ErrorDetails, settings: Any) -> tuple[str | int, ...]:
    """The keys that lead to an error, less the type names that pydantic mixes in."""
    path = []
    for key in error["loc"]:
        if key in settings if isinstance(settings, Mapping) else isinstance(settings, list) and isinstance(key, int):
            settings = settings[key]
            path.append(key)
    return tuple(path)
