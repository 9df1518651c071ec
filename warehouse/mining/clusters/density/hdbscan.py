"""HDBSCAN* (Campello, Moulavi and Sander, 2013), by the library of McInnes, Healy and Astels."""

from typing import TYPE_CHECKING

from pydantic import Field

from warehouse.engine.extras import extra
from warehouse.errors import DataError
from warehouse.mining.clusters.common.options import SCALE_DESCRIPTION, ScaleName
from warehouse.mining.clusters.density.options import ByDensity
from warehouse.mining.method import Job, Result

if TYPE_CHECKING:
    from warehouse.engine.arrays import Floats, Integers

MAX_ROWS = 1_000_000


class Hdbscan(ByDensity):
    main_options = ("columns", "min_size", "min_points", "scale", "metric")

    min_size: int | None = Field(
        None, ge=2, lt=2**31, description="The fewest rows in a cluster. Default: by the rows, and the groups found."
    )
    min_points: int | None = Field(
        None,
        ge=2,
        le=10_000,
        description="The neighbours that measure density. The row itself counts. Default: by the number of rows.",
    )
    scale: ScaleName = Field("auto", description=SCALE_DESCRIPTION)


def hdbscan(job: Job, options: Hdbscan) -> Result:
    """Find dense clusters of any shape, though some are denser than others.

    Gives the input plus cluster (-1 is noise) and strength (0 to 1). Side results: centers, profile, quality.
    """
    import numpy as np

    from warehouse.mining.clusters.common.features import sample_indexes
    from warehouse.mining.clusters.density.levels import NO_GROUPS, SAMPLE_SIZE, best_level, default_min_points
    from warehouse.mining.clusters.density.points import Points

    rows = Points(job, options, options.scale)
    if rows.count > MAX_ROWS:
        raise DataError(f"hdbscan takes at most {MAX_ROWS:,} rows (got {rows.count:,}). Use dbscan, or mine a sample.")
    min_points = options.min_points or min(default_min_points(rows.count), options.min_size or MAX_ROWS)
    min_size = options.min_size or max(3 * min_points, rows.count // 200)
    labels, strengths, notes = np.full(rows.count, -1), np.zeros(rows.count), []
    if rows.count >= max(min_size, min_points):
        cut = None
        if not options.min_size:  # the library never answers with one cluster, so it would shred rows that are one
            sample = rows.points[:, sample_indexes(rows.count, SAMPLE_SIZE, np.random.default_rng(options.seed))]
            level = best_level(sample, rows.space.power, default_min_points(sample.shape[1]), rows.features.threads)
            cut, notes = (None, []) if level.has_groups else (level.eps, [NO_GROUPS])
            if level.has_groups:  # likewise if only one of the groups were large enough
                second_largest = np.sort(np.bincount(level.labels + 1)[1:])[-2] * rows.count // sample.shape[1]
                min_size = min(min_size, max(int(second_largest) * 3 // 4, 2))
        labels, strengths = _label(rows.points, rows.space.power, min_size, min_points, cut)
    if rows.count and (labels < 0).all():
        notes.append("Every row is noise. Lower min_size or min_points.")
    quality = {"min_size": min_size, "min_points": min_points}
    return rows.result(labels, "strength", strengths, quality, notes)


def _label(
    points: "Floats", power: float, min_size: int, min_points: int, cut: float | None
) -> "tuple[Integers, Floats]":
    """Each point's cluster and its strength of membership. With `cut`, the clusters are those at that one distance.

    scikit-learn's HDBSCAN compares every point with every other, where this library's uses trees.
    It gets one thread, since with more it breaks ties between distances in another way.
    """
    import numpy as np

    with extra("analytics"):
        from hdbscan import HDBSCAN

    metric = {1: "manhattan", 2: "euclidean", np.inf: "chebyshev"}.get(power, "minkowski")
    model = HDBSCAN(
        min_size, min_points - 1, metric=metric, p=power, approx_min_span_tree=False, core_dist_n_jobs=1
    ).fit(np.ascontiguousarray(points.T))
    if cut:
        labels = model.dbscan_clustering(cut, min_size).astype(np.int64)
        return labels, (labels >= 0).astype(np.float64)
    return model.labels_.astype(np.int64), np.nan_to_num(model.probabilities_, nan=1)
