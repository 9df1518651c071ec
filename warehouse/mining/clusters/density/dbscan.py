"""DBSCAN, density-based spatial clustering of applications with noise (Ester, Kriegel, Sander and Xu, 1996)."""

from typing import Annotated, Literal

from pydantic import Field

from warehouse.mining.clusters.common.options import SCALE_DESCRIPTION, ScaleName
from warehouse.mining.clusters.density.options import ByDensity
from warehouse.mining.method import Job, Result

USUAL_MIN_POINTS = 5


class Dbscan(ByDensity):
    main_options = ("columns", "eps", "min_points", "scale", "metric")

    eps: Annotated[float, Field(gt=0, allow_inf_nan=False)] | Literal["auto"] = Field(
        "auto",
        description="Rows at most this far apart are neighbours (in km for `haversine`). "
        "`auto` takes the distance at which the clusters stand out best.",
    )
    min_points: int | None = Field(
        None,
        ge=1,
        lt=2**62,
        description="The neighbours that make a row a core point. The row itself counts. "
        f"Default: {USUAL_MIN_POINTS} with a given eps, or else by the number of rows.",
    )
    scale: ScaleName | None = Field(
        None, description=f"{SCALE_DESCRIPTION} Default: none with a given eps, or else auto."
    )

    def in_effect(self) -> dict[str, object]:
        if self.eps == "auto":
            return {"scale": self.scale or "auto"}
        return {"scale": self.scale or "none", "min_points": self.min_points or USUAL_MIN_POINTS}


def dbscan(job: Job, options: Dbscan) -> Result:
    """Find dense clusters of any shape, and the noise between them.

    Gives the input plus cluster (-1 is noise) and role (core, border, noise).
    Side results: centers, profile, quality.
    """
    import numpy as np

    from warehouse.mining.clusters.density.labels import label_points
    from warehouse.mining.clusters.density.points import Points

    rows = Points(job, options, options.scale or "none", any_order=options.eps != "auto")
    labels, is_core, notes = np.zeros(0, np.int64), np.zeros(0, np.bool_), []
    eps, min_points = 0.0 if options.eps == "auto" else options.eps, options.min_points or USUAL_MIN_POINTS
    if rows.count:
        space, threads, radius = rows.space, rows.features.threads, rows.space.to_minkowski(eps)
        if options.eps == "auto":
            from warehouse.mining.clusters.density.automatic import choose_parameters
            from warehouse.mining.clusters.density.levels import NO_GROUPS

            radius, min_points, has_groups = choose_parameters(
                rows.points, space.power, options.min_points, options.seed, threads
            )
            eps = float(space.from_minkowski(np.array(radius)))
            notes.append(f"Chose eps = {eps:.6g}, with min_points = {min_points} and scale = {rows.scale}.")
            notes += [] if has_groups else [NO_GROUPS]
        labels, is_core = label_points(rows.points, space.power, radius, min_points, threads)
        if not is_core.any():
            notes.append("Every row is noise. Raise eps, lower min_points, or set scale.")
    roles = 1 + (labels >= 0).view(np.int8) + is_core.view(np.int8)
    return rows.result(labels, "role", roles, {"eps": eps, "min_points": min_points}, notes)
