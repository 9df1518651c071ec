"""OLAP over the published file: a question about facts becomes one SELECT."""

from collections.abc import Sequence
from typing import Any

from warehouse.engine.render import Sql
from warehouse.engine.session import Session
from warehouse.serve.cube.answer import Answer
from warehouse.serve.cube.catalog import published_stars
from warehouse.serve.cube.question import Question


def cube_sql(db: Session, facts: str | Sequence[str], /, **options: Any) -> Sql:
    """The query that answers a `Question` about one fact, or about several through their shared dimensions."""
    question = Question.parse(options)
    stars = published_stars(db, [facts] if isinstance(facts, str) else facts)
    return Answer(stars, question).query(db)
