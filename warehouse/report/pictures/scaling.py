"""Normalization and sampling."""

from collections.abc import Iterator

from warehouse.engine.render import render
from warehouse.report import frames
from warehouse.report.blocks import Block, Chart, Table
from warehouse.report.model import Model

BINS = 30
MOST_HISTOGRAMS = 12


def normalize(model: Model) -> Iterator[Block]:
    columns = [model.added(f"{column}_scaled") for column in model.spelled("columns")]
    query = render("report/histograms", table=model.main, columns=columns[:MOST_HISTOGRAMS], bins=BINS)
    note = f"The first {MOST_HISTOGRAMS} of {len(columns):,} columns." if columns[MOST_HISTOGRAMS:] else ""
    yield Chart("histograms", "Scaled values", {"bins": frames.whole(model.db, query)}, note=note)
    yield model.side("parameters")
    yield model.rows()


def sample(model: Model) -> Iterator[Block]:
    yield Table("Rows", frames.first(model.db, model.main, model.room // 4).as_input())
