"""CLIQUE: clusters in subspaces."""

import math
from decimal import Decimal

from pydantic import Field

from warehouse.engine.render import compose
from warehouse.mining.clusters.options import Clustering
from warehouse.mining.method import Job, Result


class Clique(Clustering):
    grid: int = Field(10, ge=2, le=250, description="The units along each column.")
    density: Decimal = Field(Decimal("0.05"), gt=0, le=1, description="The share of all rows that makes a unit dense.")
    max_dimensions: int | None = Field(None, ge=1, description="The most columns in a subspace.")
    maximal: bool = Field(
        False, description="Leave out the clusters that hold the shadow of a cluster in more columns."
    )


def clique(job: Job, options: Clique) -> Result:
    """Find the subsets of columns in which rows are dense, and describe the clusters there.

    Gives a row per membership: the input plus cluster (-1 for none), subspace and description.
    Side results: subspaces, centers, profile, quality.
    """
    import numpy as np
    import pyarrow as pa

    from warehouse.mining.clusters.features import Features, fetch
    from warehouse.mining.clusters.grid import Grid
    from warehouse.mining.clusters.numbering import Numbering
    from warehouse.mining.clusters.report import Report
    from warehouse.mining.clusters.subspaces import describe, find_clusters, only_maximal, outline

    features, width = Features(job, options.columns), len(options.columns)
    grid = Grid(features, options.grid)
    places = np.array([column.to_numpy() for column in fetch(job.db, grid.render("places")).columns])
    least = max(1, math.ceil(options.density * features.usable_count))
    clusters = find_clusters(places, grid.size, least, options.max_dimensions or width)
    clusters = only_maximal(clusters) if options.maximal else clusters

    sizes = np.array([each.rows.size for each in clusters], np.int64)
    dimensions = np.array([len(each.subspace) for each in clusters], np.int64)
    outlines = np.reshape([outline(each, grid) for each in clusters], (-1, 2 * width)).T
    numbering = Numbering(job, options.columns, boxes=True)
    rank = dimensions * features.total + sizes  # the most columns first, and then the most rows
    numbers = numbering.assign(outlines, rank, grid.span).astype(np.int32)
    columns = [[options.columns[at] for at in each.subspace] for each in clusters]
    described = {
        "cluster": numbers,
        "columns": pa.array(columns, pa.list_(pa.string())),
        "subspace": pa.array(map(", ".join, columns), pa.string()),
        "dimensions": dimensions,
        "units": pa.array([each.units.shape[1] for each in clusters], pa.int64()),
        "size": sizes,
        "description": pa.array([describe(each, grid) for each in clusters], pa.string()),
    }
    subspaces = job.db.share("subspaces", pa.table(described))
    rows = pa.chunked_array([each.rows for each in clusters], pa.int64())
    members = job.db.share("memberships", pa.table({"row": rows, "cluster": np.repeat(numbers, sizes)}))

    added = ["cluster", "subspace", "description"]
    report = Report(features, features.usable_count, added, options.seed, features.space(None, "minmax"))
    hint = "No unit is dense. Lower density, or use a coarser grid."
    return report.result(
        features.render("memberships", members=members, subspaces=subspaces, added=report.added, row=features.spare),
        figures={"cost": None, "silhouette": None},  # neither means anything across subspaces
        state=numbering.state(),
        notes=[hint] if features.usable_count and not clusters else [],
        sides={"subspaces": lambda: compose("select * from {} order by cluster", subspaces)},
    )
