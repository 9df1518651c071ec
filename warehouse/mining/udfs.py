"""The Python UDFs that users' own SQL can call."""

from collections.abc import Callable

from warehouse.engine.session import Session


def _register_rescale(db: Session) -> object:
    from warehouse.mining.scaling.vectors import rescale

    return db.function("rescale", rescale, ["double", "double", "double"], "double")


def _register_nearest_center(db: Session) -> object:
    from warehouse.mining.clusters.common.assign import ASSIGNMENT_TYPE, nearest_center

    return db.function("nearest_center", nearest_center, ["double[]", "double[][]"], ASSIGNMENT_TYPE)


# Each UDF's name in SQL, and the function that registers it.
UDFS: dict[str, Callable[[Session], object]] = {
    "rescale": _register_rescale,
    "nearest_center": _register_nearest_center,
}


def register_for(db: Session, query: str) -> None:
    """Registers the UDFs that a query mentions. The others are skipped, since their imports are slow."""
    for name, register in UDFS.items():
        if name in query.lower() and not db.has_scratch(name):
            register(db)
