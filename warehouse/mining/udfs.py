"""The Python UDFs that users' own SQL can call."""

from warehouse.engine.session import Session


def register_for(db: Session, query: str) -> None:
    """Registers the UDFs that a query mentions. The others are skipped, since their imports are slow."""
    if "rescale" in query.lower() and not db.has_scratch("rescale"):
        from warehouse.mining.scaling.vectors import rescale

        db.function("rescale", rescale, ["double", "double", "double"], "double")
    if "nearest_center" in query.lower() and not db.has_scratch("nearest_center"):
        from warehouse.mining.clusters.common.assign import ASSIGNMENT_TYPE, nearest_center

        db.function("nearest_center", nearest_center, ["double[]", "double[][]"], ASSIGNMENT_TYPE)
