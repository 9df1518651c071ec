"""Stops an erasure that would change a fact's totals."""

import math
from collections.abc import Iterator

from warehouse.engine.session import Session
from warehouse.errors import DataError, listed
from warehouse.project.measures import SEMI_ADDITIVE
from warehouse.project.star import DATE
from warehouse.serve.cube import cube_sql
from warehouse.serve.cube.catalog import published_stars
from warehouse.serve.cube.star import Star


def require_same_totals(published: Session, draft: Session, facts: set[str]) -> None:
    """A measure may read the member's attributes, or follow a series that now merges with other unknown ones."""
    stars = (star for star in published_stars(published) if star.name in facts)
    if changed := [f"{star.name}.{name}" for star in stars for name in _changed_measures(published, draft, star)]:
        raise DataError(
            f"Without what is known of the member, the totals would change of {listed(changed)}\n"
            "Add --change-totals to accept that. Nothing was changed."
        )


def _changed_measures(published: Session, draft: Session, star: Star) -> Iterator[str]:
    month, where = star.columns_of(DATE).get("month"), [f"date >= '{star.aged.horizon}'"] if star.aged else []
    for name, measure in star.measures.items():
        is_series = measure.aggregate in SEMI_ADDITIVE
        if measure.aggregate != "count_distinct" and (is_series or measure.sql or measure.column in star.attributes):
            by = [month] if month and is_series else []
            query = cube_sql(published, star.name, measure=name, by=by, where=where, aggregates=False)
            before, after = ([row[-1] for row in db.rows(query)] for db in (published, draft))
            if len(before) != len(after) or not all(map(_is_same, before, after)):
                yield name


def _is_same(before: object, after: object) -> bool:
    return math.isclose(before, after) if isinstance(before, float) and isinstance(after, float) else before == after
