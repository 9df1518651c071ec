"""The star and the lineage, as boxes in columns with edges between them."""

from collections.abc import Mapping
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean

from warehouse.engine.session import Session
from warehouse.errors import counted
from warehouse.project.project import dimension_table, folded
from warehouse.report.blocks import Box, Diagram
from warehouse.state.records import CALENDAR, DIMENSION, FACT, MODEL, TABLE, AnyRecord, Records

MAX_BOX_LINES = 12
IN_LINEAGE = (
    "source",
    "transform",
    "dimension",
    "fact",
    "ancestors",
    "table",
    "incremental table",
    "history",
    "aggregate",
    "model",
)
BOOKKEEPING = ("_file", "is_inferred", "valid_from", "valid_to", "is_current")


def star(db: Session, records: Records) -> Diagram | None:
    """Facts in the middle, their dimensions on both sides, and what those refer to further out."""
    tables = {
        key: record for key, record in records.items() if record.kind in (FACT.name, DIMENSION.name, CALENDAR.name)
    }
    facts = [key for key, record in tables.items() if record.kind == "fact"]
    if not facts:
        return None
    edges = [(key, other) for key, record in tables.items() for other in _referred(record, tables)]
    column_of = dict.fromkeys(facts, 0)
    reached, side = list(facts), 1
    for key in reached:  # which grows meanwhile
        for other in (other for start, other in edges if start == key and other not in column_of):
            side = -side if column_of[key] == 0 else side
            column_of[other] = side if column_of[key] == 0 else column_of[key] + (1 if column_of[key] > 0 else -1)
            reached.append(other)
    column_of |= {key: -1 for key in tables if key not in column_of and key != "core.dim_date"}

    def height(key: str) -> float:
        """The mean position of the facts that refer to a dimension."""
        return fmean([facts.index(start) for start, end in edges if end == key and start in facts] or [0])

    columns = [
        [_table_box(db, key, tables[key]) for key in sorted(column_of, key=height) if column_of[key] == column]
        for column in sorted(set(column_of.values()))
    ]
    return Diagram("star", columns, edges)


def lineage(db: Session, records: Records, anchors: Mapping[str, str]) -> Diagram:
    """A layered graph: each table is one column to the right of its last input."""
    steps = {key: record for key, record in records.items() if record.kind in IN_LINEAGE}
    reads = {key: [other for other in record.inputs if other in steps] for key, record in steps.items()}
    depth: dict[str, int] = {}
    for key in TopologicalSorter(reads).static_order():
        depth[key] = max((depth[other] + 1 for other in reads[key]), default=0)
    columns = [[key for key in steps if depth[key] == level] for level in range(max(depth.values(), default=-1) + 1)]
    linked: dict[tuple[str, str], None] = {}
    for key in steps:
        for other in reads[key]:  # an edge that skips columns gets a dummy node in each, to avoid the boxes
            lanes = {f"{level} {other}": level for level in range(depth[other] + 1, depth[key])}
            for lane, level in lanes.items():
                if lane not in columns[level]:
                    columns[level].append(lane)
            linked |= dict.fromkeys(pairwise([other, *lanes, key]))
    edges = list(linked)
    _reduce_crossings(columns, edges)

    def box(key: str) -> Box:
        if key not in steps:
            return Box(key, "lane", "")
        record, table = steps[key], steps[key].name
        what = record.definition.method if record.kind == MODEL.name else record.kind
        is_view = record.kind == TABLE.name and record.definition.view  # to count its rows would run it
        rows = " · view" if is_view else f" · {counted(db.count(table), 'row')}" if db.exists(table) else ""
        style = "table" if record.kind in ("incremental table", "history", "ancestors") else record.kind
        return Box(key, style, str(table), what + rows, link=anchors.get(key))

    return Diagram("lineage", [[box(key) for key in column] for column in columns], edges)


def _reduce_crossings(columns: list[list[str]], edges: list[tuple[str, str]]) -> None:
    """The barycenter heuristic: moves each box towards the mean height of its neighbours."""
    height = {key: row - len(column) / 2 for column in columns for row, key in enumerate(column)}
    neighbours: dict[str, list[str]] = {key: [] for key in height}
    for start, end in edges:
        neighbours[start].append(end)
        neighbours[end].append(start)
    for column in [*columns, *reversed(columns), *columns]:
        column.sort(key=lambda key: fmean([height[other] for other in neighbours[key]] or [height[key]]))
        height |= {key: row - len(column) / 2 for row, key in enumerate(column)}


def _referred(record: AnyRecord, tables: Records) -> list[str]:
    """The dimensions that a fact or dimension refers to directly."""
    keys = (
        folded(dimension_table(name)) for name in (record.definition.refers_to if record.kind != CALENDAR.name else [])
    )
    return [key for key in dict.fromkeys(keys) if key in tables]


def _table_box(db: Session, key: str, record: AnyRecord) -> Box:
    table, measures = record.name, record.definition.measures if record.kind == FACT.name else {}
    columns = db.columns(table)
    lines = [
        (name, "key" if name.endswith("_key") else "measure" if name in measures else "plain")
        for name in columns
        if name not in BOOKKEEPING
    ]
    if lines[MAX_BOX_LINES:]:
        lines[MAX_BOX_LINES - 1 :] = [(f"and {len(lines) - MAX_BOX_LINES + 1:,} more", "more")]
    detail = counted(db.count(table), "row") + (" · history" if "valid_from" in columns else "")
    return Box(key, "fact" if record.kind == FACT.name else "dimension", table.last, detail, lines)
