"""The blocks that a page is made of. Python chooses the rows, and the scripts in assets/ draw them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from warehouse.report.frames import Frame

Tone = Literal["good", "warn", "bad", "plain"]


@dataclass(frozen=True)
class Message:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class KeyMetrics:
    """A few headline values, by label. Those that are None are left out."""

    values: Mapping[str, object]


@dataclass(frozen=True)
class Chart:
    drawing: str  # the name of a function in `drawings`, in assets/
    title: str
    frames: Mapping[str, Frame] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    note: str = ""
    half: bool = False  # whether it takes half the page's width


@dataclass(frozen=True)
class Table:
    title: str
    frame: Frame
    first: Sequence[str] = ()  # the columns to show until the reader asks for all
    filters: Sequence[str] = ()  # the columns that get a filter by text
    minimums: Sequence[str] = ()  # and those that get a lower bound
    charts: Sequence[Chart] = ()  # these draw the rows that pass the filters, in the table's order
    folded: bool = False


@dataclass(frozen=True)
class Box:
    key: str
    kind: str
    title: str
    detail: str = ""
    lines: Sequence[tuple[str, str]] = ()  # each a text and its role
    link: str | None = None  # a section's anchor


@dataclass(frozen=True)
class Diagram:
    style: Literal["star", "lineage"]
    columns: Sequence[Sequence[Box]]
    edges: Sequence[tuple[str, str]]


Block = Message | KeyMetrics | Chart | Table | Diagram


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    blocks: Sequence[Block]
    about: str = ""
    method: str = ""  # of a model
    options: Mapping[str, str] = field(default_factory=dict)


def percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.1%}"
