"""The Python UDFs that users' own SQL can call."""

from collections.abc import Callable

from warehouse.engine.session import Session


def _rescale(db: Session) -> object:
    from warehouse.mining.scaling.vectors import rescale

    return db.function("rescale", rescale, ["double", "double", "double"], "double")


def _nearest_center(db: Session) -> object:
    from warehouse.mining.clusters.assign import ASSIGNMENT, nearest_center

    return db.function("nearest_center", nearest_center, ["double[]", "double[][]"], ASSIGNMENT)


# Name in SQL: what registers it under that name.
UDFS: dict[str, Callable[[Session], object]] = {"rescale": _rescale, "nearest_center": _nearest_center}


def register_for(db: Session, query: str) -> None:
    """Registers the UDFs that a query mentions. The others would only cost their imports."""
    for name, register in UDFS.items():
        if name in query.lower() and not db.has_scratch(name):
            register(db)
