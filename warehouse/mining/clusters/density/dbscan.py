"""DBSCAN, density-based spatial clustering of applications with noise (Ester, Kriegel, Sander and Xu, 1996)."""

from typing import Annotated, Literal

from pydantic import Field

from warehouse.mining.clusters.common.options import Scale, WithMetric
from warehouse.mining.method import Job, Result


class Dbscan(WithMetric):
    main_options = ("columns", "eps", "min_points", "scale", "metric")

    eps: Annotated[float, Field(gt=0, allow_inf_nan=False)] | Literal["auto"] = Field(
        "auto",
        description="Rows at most this far apart are neighbours (in km for `haversine`). "
        "`auto` takes the knee of the k-distance curve.",
    )
    min_points: int = Field(
        5, ge=1, lt=2**62, description="The neighbours that make a row a core point. The row itself counts."
    )
    scale: Scale = "none"
    metric: Literal["euclidean", "manhattan", "chebyshev", "minkowski", "haversine"] = Field(
        "euclidean", description="The distance. `haversine` takes latitude and longitude."
    )


def dbscan(job: Job, options: Dbscan) -> Result:
    """Find dense clusters of any shape, and the noise between them.

    Gives the input plus cluster (-1 is noise) and role (core, border, noise).
    Side results: centers, profile, quality.
    """
    import numpy as np

    from warehouse.engine.arrays import to_table
    from warehouse.mining.clusters.common.features import Features
    from warehouse.mining.clusters.common.numbering import Numbering
    from warehouse.mining.clusters.common.report import Report
    from warehouse.mining.clusters.density.labels import label_points

    features = Features(job, options.columns)
    features.check_domain(options.metric)
    matrix = features.read(sort_by_hash=options.eps == "auto" or options.scale == "zscore")
    space = features.fit_space(matrix.values, options.scale, options.metric, options.p)
    points = space.to_points(matrix.values)
    labels, is_core, notes = np.zeros(0, np.int64), np.zeros(0, np.bool_), []
    eps = 0.0 if options.eps == "auto" else options.eps
    if matrix.row_indexes.size:
        radius = space.to_minkowski(eps)
        if options.eps == "auto":
            from warehouse.mining.clusters.density.knee import knee_distance

            radius = knee_distance(points, space.power, options.min_points, options.seed, features.threads)
            eps = float(space.from_minkowski(np.array(radius)))
            notes.append(f"Chose eps = {eps:.6g}, at the knee of the k-distance curve.")
        labels, is_core = label_points(points, space.power, radius, options.min_points, features.threads)
        if not is_core.any():
            notes.append("Every row is noise. Raise eps, lower min_points, or set scale.")

    numbering = Numbering(job, options.columns, by_bounding_box=True)
    clusters, roles = np.zeros(features.row_count, np.int32), np.zeros(features.row_count, np.int8)
    clusters[matrix.row_indexes] = numbering.relabel(labels, matrix.values, matrix.values)
    roles[matrix.row_indexes] = 1 + (labels >= 0).view(np.int8) + is_core.view(np.int8)
    assignments = job.db.share("assignments", to_table({"cluster": clusters, "role": roles}))
    report = Report(features, matrix.row_indexes.size, ["cluster", "role"], options.seed, space)
    main = features.render("density/labelled_rows", assignments=assignments, added=report.added)
    return report.result(main, quality={"eps": eps}, state=numbering.state(), notes=notes)
