"""Identifiers for the SQL files that init writes, which users will read and edit."""

import re

from warehouse.engine.render import Name, Sql, compose
from warehouse.engine.session import Session


def quote_if_needed(db: Session, name: str) -> Name | Sql:
    """An identifier, in quotes only if it needs them."""
    reserved = "select count(*) from duckdb_keywords() where keyword_name = {} and keyword_category <> 'unreserved'"
    return Sql(name) if re.fullmatch(r"[a-z_][a-z\d_]*", name) and not db.value(compose(reserved, name)) else Name(name)
