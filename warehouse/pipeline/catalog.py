"""Describes the draft from inside: comments, meta.catalog, meta.relationships and meta.lineage."""

from warehouse.pipeline.step import Run


def describe(run: Run) -> None:
    """Brings the descriptions up to date with what this run has built."""
