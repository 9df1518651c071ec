"""Reads a project's text files, and its YAML as plain values that know their lines."""

import datetime as dt
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from warehouse.errors import UsageError
from warehouse.project.declaration import Origin

MOST_VALUES = 100_000  # a few aliases of aliases can stand for billions
KNOWN_TAGS = {"map", "seq", "str", "null", "bool", "int", "float", "timestamp", "merge", "value"}


class _Mapping(dict[str, Any]):
    lines: dict[str, int]


class _List(list[Any]):
    lines: dict[int, int]


class BooleanText(str):
    """`True` or `FALSE` without quotes: text where text is wanted, and else a truth value."""


class _Float(float):
    """A number that is still `1.50` where text or a decimal is wanted."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = str(text)
        return number

    def __getnewargs__(self) -> tuple[str]:  # type: ignore[override]
        return (self.text,)

    def __str__(self) -> str:
        return self.text


def read_text(path: Path, label: str) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{label}: this is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise UsageError(f"{label}: cannot read it: {error.strerror}.") from None


def read_yaml(path: Path, label: str) -> Origin:
    """The top of a YAML 1.2 file, which messages call `label`."""
    return parse_yaml(read_text(path, label), label)


def overlaid(base: Origin, top: Origin) -> Origin:
    """The settings of one mapping over those of another in the same file. Each still knows its line."""
    merged = _Mapping({**base.node, **top.node})
    merged.lines = {**getattr(base.node, "lines", {}), **getattr(top.node, "lines", {})}
    return Origin(base.file, base.line, merged)


def rewrite(origin: Origin, path: Sequence[str], change: Callable[[str, Origin], str]) -> None:
    """Changes every text at or below a path of keys, in which `*` stands for any key."""
    node = origin.node
    for key in list(getattr(node, "lines", ())):
        if not path or path[0] in ("*", key):
            if not isinstance(node[key], str):
                rewrite(origin / key, path[1:], change)
            elif not path[1:]:
                node[key] = change(node[key], origin / key)


def parse_yaml(text: str, label: str) -> Origin:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        node = YAML(typ="safe", pure=True).compose(text)
        top = node and _Builder(label).value(node)
    except (YAMLError, ValueError, AssertionError) as error:  # the last two: `"\UFFFFFFFF"` and `%YAML 1.9`
        line = getattr(getattr(error, "problem_mark", None), "line", 0) + 1
        raise Origin(label, line).error(f"this is not valid YAML: {getattr(error, 'problem', error)}") from None
    except RecursionError:
        raise Origin(label).error("it nests too deeply, or an anchor holds an alias of itself.") from None
    return Origin(label, 1, {} if top is None else top)


class _Builder:
    """Makes values of YAML's nodes. Keys are always text, so `01` and `true` can name things."""

    def __init__(self, label: str) -> None:
        self.label = label
        self.count = 0

    def value(self, node: Any) -> Any:
        self.count += 1
        if self.count > MOST_VALUES:
            raise Origin(self.label).error(f"it has more than {MOST_VALUES:,} values, aliases written out. Split it.")
        if _tag(node) not in KNOWN_TAGS:
            raise self._error(node, f"the tag {node.tag} means nothing here. If this is text, put it in quotes.")
        if node.id == "scalar":
            return _scalar(_tag(node), self._text(node))
        if node.id == "mapping":
            return self._mapping(node)
        values = _List(map(self.value, node.value))
        values.lines = dict(enumerate(map(_line, node.value)))
        return values

    def _mapping(self, node: Any) -> _Mapping:
        mapping = _Mapping()
        mapping.lines = {}
        merged: list[Any] = []
        for key, value in node.value:
            if _tag(key) == "merge":
                merged += value.value if value.id == "sequence" else [value]
            elif (name := self._text(key)) in mapping:
                raise self._error(key, f'duplicate key "{name}": line {mapping.lines[name]} has it too.')
            else:
                mapping[name], mapping.lines[name] = self.value(value), _line(key)
        for each in merged:
            if not isinstance(other := self.value(each), _Mapping):
                raise self._error(each, "`<<` takes settings in the form `name: value`, or an alias of some.")
            for name in other:
                if name not in mapping:
                    mapping[name], mapping.lines[name] = other[name], other.lines[name]
        return mapping

    def _text(self, node: Any) -> str:
        if not isinstance(node.value, str):
            raise self._error(node, "expected a name before the colon. If this is one, put it in quotes.")
        if re.search("[\0\ud800-\udfff]", node.value):
            raise self._error(node, "an escape here stands for no character. Write the character itself.")
        return node.value

    def _error(self, node: Any, problem: str) -> UsageError:
        return Origin(self.label, _line(node)).error(problem)


def _scalar(tag: str, text: str) -> object:
    """What would not print as it was written stays text, which a setting that wants a number still takes.

    >>> _scalar("int", "7"), _scalar("int", "007"), str(_scalar("float", "1.50")), _scalar("bool", "TRUE")
    (7, '007', '1.50', 'TRUE')
    """
    readers: dict[str, Any] = {"int": int, "float": _Float}
    readers["timestamp"] = (dt.datetime if ":" in text else dt.date).fromisoformat
    with suppress(ValueError):
        if tag in readers and str(value := readers[tag](text)) == text:
            return value
    if tag == "bool":
        return text == "true" if text in ("true", "false") else BooleanText(text)
    return None if tag == "null" else text


def _tag(node: Any) -> str:
    return str(node.tag).removeprefix("tag:yaml.org,2002:")


def _line(node: Any) -> int:
    return int(node.start_mark.line) + 1
