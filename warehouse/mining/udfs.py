"""The Python UDFs that users' own SQL can call."""

from importlib import import_module

from warehouse.engine.session import Session

ASSIGNMENT_TYPE = "struct(cluster integer, distance double)"
POINTS = "double[][]"

# For each UDF: the module that has the function of its name, its parameters' types, and the type that it returns.
UDFS = {
    "rescale": ("scaling.vectors", ["double", "double", "double"], "double"),
    "normalize_fit": ("scaling.vectors", ["double[]", "varchar"], "struct(center double, spread double)"),
    "nearest_center": ("clusters.common.assign", ["double[]", POINTS], ASSIGNMENT_TYPE),
    "kmeans_fit": ("clusters.fit_udfs", [POINTS, "double"], POINTS),
    "pam_fit": ("clusters.fit_udfs", [POINTS, "double"], POINTS),
    "dbscan_fit": ("clusters.fit_udfs", [POINTS, "double", "double"], "integer[]"),
}


def register_for(db: Session, query: str) -> None:
    """Registers the UDFs that a query mentions. The others are skipped, since their imports are slow."""
    for name, (module, parameters, returns) in UDFS.items():
        if name in query.lower() and not db.has_scratch(name):
            db.function(name, getattr(import_module(f"warehouse.mining.{module}"), name), parameters, returns)
