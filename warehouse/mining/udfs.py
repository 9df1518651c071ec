"""The Python UDFs that users' own SQL can call."""

from collections.abc import Callable

from warehouse.engine.session import Session

# Name in SQL: what registers it under that name.
UDFS: dict[str, Callable[[Session], object]] = {}


def register_for(db: Session, query: str) -> None:
    """Registers the UDFs that a query mentions. The others would only cost their imports."""
    for name, register in UDFS.items():
        if name in query.lower() and not db.has_scratch(name):
            register(db)
