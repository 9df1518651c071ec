"""What DBSCAN and HDBSCAN share: the input as points, and their labels as a result."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warehouse.engine.arrays import Integers, to_arrow, to_table
from warehouse.mining.clusters.common.features import Features
from warehouse.mining.clusters.common.numbering import Numbering
from warehouse.mining.clusters.common.report import Report
from warehouse.mining.clusters.density.options import ByDensity
from warehouse.mining.method import Job, Result

MAX_SPREAD_RATIO = 4  # `scale: auto` takes columns whose deviations differ by less to be in one unit


class Points:
    def __init__(self, job: Job, options: ByDensity, scale: str, *, any_order: bool = False) -> None:
        """`any_order` says that the method's result does not depend on the order of the points."""
        self.job, self.options = job, options
        self.features = features = Features(job, options.columns, scale, options.metric)
        self.matrix = features.read(sort_by_hash=not any_order or scale not in ("none", "minmax"))
        self.count = self.matrix.row_indexes.size
        if scale == "auto" and features.are_plain and self.count:
            deviations = self.matrix.values.std(axis=1)
            is_one_unit = deviations.max() <= MAX_SPREAD_RATIO * np.min(deviations[deviations > 0], initial=np.inf)
            scale = "none" if is_one_unit else scale
        self.scale = "none" if options.metric == "haversine" else scale
        self.space = features.fit_space(self.matrix.values, self.scale, options.metric, options.p)
        self.points = self.space.to_points(self.matrix.values)

    def result(
        self, labels: Integers, column: str, values: NDArray[Any], quality: Mapping[str, object], notes: list[str]
    ) -> Result:
        """The input with each row's cluster, and its value of the method's own `column`."""
        features, rows = self.features, self.matrix.row_indexes
        numbering = Numbering(self.job, features.names, by_bounding_box=True)
        clusters, spread_out = np.zeros(features.row_count, np.int32), np.zeros(features.row_count, values.dtype)
        clusters[rows], spread_out[rows] = numbering.relabel(labels, self.matrix.values, self.matrix.values), values
        is_null = None
        if self.count < features.row_count:
            is_null = np.ones(features.row_count, np.bool_)
            is_null[rows] = False
        table = to_table({"cluster": to_arrow(clusters, is_null), column: to_arrow(spread_out, is_null)})
        report = Report(features, self.count, ["cluster", column], self.options.seed, self.space)
        assignments = self.job.db.share("assignments", table)
        main = features.render("density/labelled_rows", assignments=assignments, added=report.added)
        return report.result(main, quality=quality, state=numbering.state(), notes=notes)
