"""Density-based clustering."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from warehouse.mining.clusters.options import Clustering, Power, Scale, check_metric
from warehouse.mining.method import Job, Result


class Dbscan(Clustering):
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
    p: Power = None

    @model_validator(mode="after")
    def _check_metric(self) -> Self:
        check_metric(self, self.metric, self.p, self.scale)
        return self


def dbscan(job: Job, options: Dbscan) -> Result:
    """Find dense clusters of any shape, and the noise between them.

    Gives the input plus cluster (-1 is noise) and role (core, border, noise).
    Side results: centers, profile, quality.
    """
    import numpy as np
    import pyarrow as pa

    from warehouse.mining.clusters.features import Features
    from warehouse.mining.clusters.neighbors import connect
    from warehouse.mining.clusters.numbering import Numbering
    from warehouse.mining.clusters.report import Report

    features = Features(job, options.columns)
    features.check_domain(options.metric)
    values = features.read(canonical=options.eps == "auto" or options.scale == "zscore")
    space = features.space(values, options.scale, options.metric, options.p)
    points = space.points(values.matrix)
    labels, core, notes = np.zeros(0, np.int64), np.zeros(0, np.bool_), []
    eps = 0.0 if options.eps == "auto" else options.eps
    if values.rows.size:
        straight = space.to_straight(eps)
        if options.eps == "auto":
            from warehouse.mining.clusters.knee import knee

            straight = knee(points, space.power, options.min_points, options.seed, features.threads)
            eps = float(space.from_straight(np.array(straight)))
            notes.append(f"Chose eps = {eps:.6g}, at the knee of the k-distance curve.")
        labels, core = connect(points, space.power, straight, options.min_points, features.threads)
        if not core.any():
            notes.append("Every row is noise. Raise eps, lower min_points, or set scale.")

    numbering = Numbering(job, options.columns, boxes=True)
    clusters, roles = np.zeros(features.total, np.int32), np.zeros(features.total, np.int8)
    clusters[values.rows] = numbering.relabel(labels, values.matrix, values.matrix)
    roles[values.rows] = 1 + (labels >= 0).view(np.int8) + core.view(np.int8)
    found = job.db.share("found", pa.table({"cluster": clusters, "role": roles}))
    report = Report(features, values.rows.size, ["cluster", "role"], options.seed, space)
    main = features.render("roles", found=found, added=report.added)
    return report.result(main, figures={"eps": eps}, state=numbering.state(), notes=notes)
