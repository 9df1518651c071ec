"""The declarations being drafted, and how they are written out with their comments."""

import io
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

CHECK = "Check: "  # opens a comment on what the data does not prove
WIDTH = 110


@dataclass
class Entry:
    """A YAML mapping with a line for each setting, and a comment above some of them."""

    settings: dict[str, Any] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)

    def set(self, name: str, value: Any, comment: str = "") -> None:
        self.settings[name] = value
        if comment:
            self.comments[name] = comment

    def mark(self, name: str, doubt: str) -> None:
        """Gives a setting a "Check:" comment, or adds to the one that it has."""
        earlier = self.comments.get(name, "")
        self.comments[name] = f"{earlier} Also, {doubt}" if earlier.startswith(CHECK) else CHECK + doubt

    def doubts(self, path: str = "") -> Iterator[str]:
        """The "Check:" comments, each with the path of its setting."""
        for name, value in self.settings.items():
            if (comment := self.comments.get(name, "")).startswith(CHECK):
                yield f"{path}{name}: {comment.removeprefix(CHECK)}"
            if isinstance(value, Entry):
                yield from value.doubts(f"{path}{name}.")

    def as_yaml(self, heading: str) -> str:
        yaml, text = YAML(), io.StringIO()
        yaml.width = 10_000
        yaml.dump(_node(self, 0), text)
        return "".join(f"# {line}\n" for line in textwrap.wrap(heading, WIDTH)) + text.getvalue()


@dataclass
class Draft:
    sources: Entry = field(default_factory=Entry)
    dimensions: Entry = field(default_factory=Entry)
    facts: Entry = field(default_factory=Entry)
    checks: Entry = field(default_factory=Entry)
    models: Entry = field(default_factory=Entry)
    queries: dict[str, str] = field(default_factory=dict)  # SQL files, by their paths
    notes: list[str] = field(default_factory=list)  # on what was left out
    missing_models: list[str] = field(default_factory=list)  # for each, a sentence that says why
    settings: Entry = field(default_factory=Entry)  # for warehouse.yml

    @property
    def etl(self) -> Entry:
        sections = {"sources": self.sources, "dimensions": self.dimensions, "facts": self.facts, "checks": self.checks}
        etl = Entry({name: section for name, section in sections.items() if section.settings})
        for reason in self.missing_models:
            etl.mark("facts", reason)
        return etl


def _node(value: Any, depth: int) -> Any:
    """An `Entry` takes a line for each setting. Plain lists and dicts are written on one line."""
    node: Any
    if isinstance(value, Entry):
        node = CommentedMap((name, _node(each, depth + 1)) for name, each in value.settings.items() if not _empty(each))
        for name in value.comments.keys() & node.keys():
            comment = " ".join("".join(each if each.isprintable() else " " for each in value.comments[name]).split())
            lines = "\n".join(textwrap.wrap(comment, WIDTH - 2 * depth))
            node.yaml_set_comment_before_after_key(name, before=lines, indent=2 * depth)
        return node
    if isinstance(value, Mapping):
        node = CommentedMap((name, _node(each, depth)) for name, each in value.items())
    elif isinstance(value, list):
        node = CommentedSeq(value)
    else:
        return value
    node.fa.set_flow_style()
    return node


def _empty(value: Any) -> bool:
    return value is None or value == [] or value == Entry()
