"""CLIQUE, subspace clustering (Agrawal, Gehrke, Gunopulos and Raghavan, 1998). The search is in `subspaces`."""

import math
from decimal import Decimal
from itertools import chain

from pydantic import Field

from warehouse.engine.render import compose
from warehouse.mining.clusters.common.options import Clustering
from warehouse.mining.method import Job, Result

# By default a dense unit exceeds an even spread by this factor, and by this many standard deviations.
MIN_EXCESS, MIN_DEVIATIONS = 1.25, 4


class Clique(Clustering):
    main_options = ("columns", "grid", "density", "max_dimensions", "maximal")

    grid: int = Field(10, ge=2, le=250, description="The units along each column.")
    density: Decimal | None = Field(
        None,
        gt=0,
        le=1,
        description="The share of all rows that makes a unit dense. "
        "Default: clearly more than an even spread over its subspace would give.",
    )
    max_dimensions: int | None = Field(None, ge=1, description="The most columns in a subspace.")
    maximal: bool = Field(
        False, description="Leave out the clusters that contain the projection of a cluster in more columns."
    )


def clique(job: Job, options: Clique) -> Result:
    """Find the subsets of columns in which rows are dense, and describe the clusters there.

    Gives a row per membership: the input plus cluster (-1 for none), subspace and description.
    Side results: subspaces, centers, profile, quality.
    """
    import numpy as np
    import pyarrow as pa

    from warehouse.engine.arrays import to_arrow, to_columns, to_lists, to_table
    from warehouse.mining.clusters.common.features import Features
    from warehouse.mining.clusters.common.numbering import Numbering
    from warehouse.mining.clusters.common.report import Report
    from warehouse.mining.clusters.grid.cells import Grid
    from warehouse.mining.clusters.grid.subspaces import bounding_box, describe, find_clusters, only_maximal

    features, width = Features(job, options.columns), len(options.columns)
    grid = Grid(features, options.grid)
    coordinates = np.array(to_columns(job.db.arrow(grid.render("coordinates"))))
    dimensions_searched = range(1, min(width, options.max_dimensions or width) + 1)
    min_counts = [_min_count(options, features.usable_count, each) for each in dimensions_searched]
    clusters = find_clusters(coordinates, grid.size, min_counts)
    clusters = only_maximal(clusters) if options.maximal else clusters

    sizes = np.array([each.rows.size for each in clusters], np.int64)
    dimensions = np.array([len(each.subspace) for each in clusters], np.int64)
    boxes = np.reshape([bounding_box(each, grid) for each in clusters], (-1, 2 * width)).T
    numbering = Numbering(job, options.columns, by_bounding_box=True)
    rank = dimensions * features.row_count + sizes  # the most columns first, and then the most rows
    numbers = numbering.assign(boxes, rank, grid.span).astype(np.int32)
    columns = [[options.columns[index] for index in each.subspace] for each in clusters]
    described = {
        "cluster": numbers,
        "columns": to_lists(to_arrow([*chain(*columns)]).cast("string"), dimensions),
        "subspace": to_arrow([", ".join(each) for each in columns]).cast("string"),
        "dimensions": dimensions,
        "units": np.array([each.units.shape[1] for each in clusters], np.int64),
        "size": sizes,
        "description": to_arrow([describe(each, grid) for each in clusters]).cast("string"),
    }
    subspaces = job.db.share("subspaces", to_table(described))
    rows = pa.chunked_array([to_arrow(each.rows) for each in clusters], pa.int64())
    members = job.db.share("memberships", to_table({"row": rows, "cluster": np.repeat(numbers, sizes)}))

    added = ["cluster", "subspace", "description"]
    report = Report(features, features.usable_count, added, options.seed, features.fit_space(None, "minmax"))
    advice = "Lower density, or use a coarser grid." if options.density else "The rows are spread evenly, or too few."
    hint = f"No unit is dense. {advice}"
    row = features.free_column("_row")
    return report.result(
        grid.render("memberships", members=members, subspaces=subspaces, added=report.added, row=row),
        quality={"cost": None, "silhouette": None},  # neither means anything across subspaces
        state=numbering.state(),
        notes=[hint] if features.usable_count and not clusters else [],
        sides={"subspaces": lambda: compose("select * from {} order by cluster", subspaces)},
    )


def _min_count(options: Clique, rows: int, dimensions: int) -> int:
    """The rows that make a unit dense. A unit in many columns needs as many as one in two, which bounds the search."""
    if options.density:
        return max(1, math.ceil(options.density * rows))
    expected = rows / options.grid ** min(dimensions, 2)
    return math.ceil(max(MIN_EXCESS * expected, expected + MIN_DEVIATIONS * expected**0.5, MIN_DEVIATIONS + 1))
