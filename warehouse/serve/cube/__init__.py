"""OLAP over the published file: compiles a cube request into one SELECT."""

from collections.abc import Sequence
from typing import Any

from warehouse.engine.render import Sql
from warehouse.engine.session import Session
from warehouse.serve.cube.catalog import published_stars, stars_named
from warehouse.serve.cube.query import CubeQueryBuilder
from warehouse.serve.cube.request import CubeRequest


def cube_sql(db: Session, facts: str | Sequence[str], /, **options: Any) -> Sql:
    """The query for a `CubeRequest` on one fact, or on several through their conformed dimensions (drill-across)."""
    request = CubeRequest.parse(options)
    stars = published_stars(db)
    named = stars_named(stars, [facts] if isinstance(facts, str) else facts)
    return CubeQueryBuilder(db, stars, named, request).query(db)
