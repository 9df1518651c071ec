"""Stable cluster numbers: a segment keeps its number from one run of a model to the next."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from warehouse.engine.arrays import Flags, Floats, Integers, lists_to_matrix, to_arrow, to_numpy, to_table
from warehouse.engine.render import Name, Sql, compose
from warehouse.mining.method import Job
from warehouse.mining.scaling.vectors import scaled

NOISE = -1
MAX_COST_MATRIX_SIZE = 4_000_000  # with more pairs of clusters, mutual nearest neighbours are matched instead


class Numbering:
    """Matches clusters to those of the previous run by their outlines.

    An outline is a cluster's centre or, with `by_bounding_box`, its lower bounds followed by its upper bounds.
    """

    def __init__(self, job: Job, columns: Sequence[str], *, by_bounding_box: bool) -> None:
        self.job, self.columns, self.by_bounding_box = job, list(columns), by_bounding_box
        width = len(columns) * (2 if by_bounding_box else 1)
        self.numbers: Integers = np.zeros(0, np.int64)
        self.outlines: Floats = np.zeros((width, 0))  # a column per cluster
        self.next_number = 0  # the lowest that was never used
        if "numbers" in job.previous:
            self._read(job.previous["numbers"])

    def _read(self, table: Name) -> None:
        """Takes the previous run's clusters. Their outlines are NaN in the features that are new."""
        rows = self.job.db.arrow(compose("select * from {} order by cluster", table))
        stored = rows["columns"][0].as_py() if rows.num_rows else []
        if not set(stored) & set(self.columns):
            return
        width = len(stored) * (2 if self.by_bounding_box else 1)
        bounds = lists_to_matrix(rows["outline"], width).T.reshape(-1, len(stored), rows.num_rows)
        unknown = np.full(rows.num_rows, np.nan)
        self.outlines = np.array(
            [bound[stored.index(name)] if name in stored else unknown for bound in bounds for name in self.columns]
        )
        self.numbers, self.next_number = to_numpy(rows["cluster"]), rows["unused"][0].as_py()

    def assign(self, outlines: Floats, sizes: Floats | Integers, spread: Floats) -> Integers:
        """A number for each cluster: the one it had, or else a free one, the largest cluster first."""
        count = len(sizes)
        numbers = np.full(count, -1)
        order = np.lexsort([*outlines[::-1], -sizes])
        if count and self.numbers.size:
            new, old = self._match(outlines[:, order], spread)  # in order, so that equal outlines match by size
            numbers[order[new]] = self.numbers[old]
        if not self.job.same_options:  # k may have changed, so gaps in the numbers are closed
            numbers[numbers >= count] = -1
            self.next_number = 0
        unmatched = order[numbers[order] < 0]
        free = np.setdiff1d(np.arange(self.next_number, self.next_number + count), numbers, assume_unique=True)
        numbers[unmatched] = free[: unmatched.size]
        if count:
            self.numbers, self.outlines = numbers, outlines
            self.next_number = max(self.next_number, int(numbers.max()) + 1)
        return numbers

    def relabel(self, labels: Integers, low: Floats, high: Floats, weights: Integers | None = None) -> Integers:
        """Replaces the labels of points or cells by cluster numbers. Their bounds are (features, labels)."""
        groups = labels + 1  # group 0 is noise
        sizes = np.bincount(groups, weights, minlength=1)
        lows, highs = np.full((len(low), len(sizes)), np.inf), np.full((len(low), len(sizes)), -np.inf)
        for feature in range(len(low)):
            np.minimum.at(lows[feature], groups, low[feature])
            np.maximum.at(highs[feature], groups, high[feature])
        spread = highs.max(axis=1) - lows.min(axis=1)
        non_empty = 1 + np.flatnonzero(sizes[1:])
        numbers = np.full(len(sizes), NOISE)
        numbers[non_empty] = self.assign(np.vstack([lows, highs])[:, non_empty], sizes[non_empty], spread)
        return numbers[groups]

    def state(self) -> dict[str, Sql]:
        if self.job.target is None:
            return {}
        outlines = pa.FixedSizeListArray.from_arrays(to_arrow(self.outlines.T.ravel()), len(self.outlines))
        rows = self.job.db.share("cluster_numbers", to_table({"cluster": self.numbers, "outline": outlines}))
        pattern = "select cluster, outline::double[] as outline, [{}] as columns, {} as unused from {}"
        return {"numbers": compose(pattern, self.columns, self.next_number, rows)}

    def _match(self, outlines: Floats, spread: Floats) -> tuple[Integers, Integers]:
        """The indexes of the new and the old clusters that are the same segment, at the least total distance."""
        from scipy.optimize import linear_sum_assignment
        from scipy.spatial import KDTree
        from scipy.spatial.distance import cdist

        # Lower and upper bounds are scaled alike, or they could not be compared with each other.
        origin, spread = np.tile([outlines[: len(spread), 0], spread], 2 if self.by_bounding_box else 1)
        is_shared = ~np.isnan(self.outlines[:, 0])
        current, previous = (scaled(each.T, origin, spread)[:, is_shared] for each in (outlines, self.outlines))
        if len(current) * len(previous) > MAX_COST_MATRIX_SIZE:
            old = KDTree(previous).query(current)[1]
            new = np.flatnonzero(KDTree(current).query(previous)[1][old] == np.arange(len(current)))
            old = old[new]
        else:
            costs = cdist(current, previous)
            if self.by_bounding_box:  # a pair that cannot match must not displace one that can
                costs = np.where(_overlap(current[:, None], previous[None]), costs - costs.max() - 1, 0)
            new, old = linear_sum_assignment(costs)
        is_match = _overlap(current[new], previous[old]) if self.by_bounding_box else slice(None)
        return new[is_match], old[is_match]


def _overlap(boxes: Floats, others: Floats) -> Flags:
    width = boxes.shape[-1] // 2
    along_axis = (boxes[..., :width] <= others[..., width:]) & (others[..., :width] <= boxes[..., width:])
    return np.asarray(along_axis.all(axis=-1))
