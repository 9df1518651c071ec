"""Numbers clusters, so that a number stays with its segment from one run to the next."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from warehouse.engine.render import Sql, compose
from warehouse.mining.method import Job
from warehouse.mining.scaling.vectors import Flags, Floats, Integers, matrix, scaled

MOST_PAIRS = 4_000_000  # past this, clusters are matched with their nearest, not all with all


class Numbering:
    """A cluster is known by its outline: its centre, or else the lowest and then the highest of its values."""

    def __init__(self, job: Job, columns: Sequence[str], *, boxes: bool) -> None:
        self.job, self.columns, self.boxes = job, list(columns), boxes
        width = len(columns) * (2 if boxes else 1)
        self.numbers: Integers = np.zeros(0, np.int64)
        self.outlines: Floats = np.zeros((width, 0))
        self.unused = 0  # the lowest number that was never given
        if "numbers" in job.previous:
            query = compose(
                "select * from {} where columns = [{}] and len(outline) = {} order by cluster",
                job.previous["numbers"],
                self.columns,
                width,
            )
            rows = job.db.relation(query).to_arrow_table()
            if rows.num_rows:
                self.numbers, self.outlines = rows["cluster"].to_numpy(), matrix(rows["outline"], width).T
                self.unused = rows["unused"][0].as_py()

    def assign(self, outlines: Floats, sizes: Floats | Integers, spread: Floats) -> Integers:
        """A number for each cluster: the one it had, or else a free one, the largest cluster first."""
        count = len(sizes)
        numbers = np.full(count, -1)
        if count and self.numbers.size:
            new, old = self._matches(outlines, np.tile(spread, 2 if self.boxes else 1))
            numbers[new] = self.numbers[old]
        if not self.job.same_options:  # other options, perhaps another k: no gaps are left
            numbers[numbers >= count] = -1
            self.unused = 0
        order = np.lexsort([*outlines[::-1], -sizes])
        unmatched = order[numbers[order] < 0]
        free = np.setdiff1d(np.arange(self.unused, self.unused + count), numbers, assume_unique=True)
        numbers[unmatched] = free[: unmatched.size]
        if count:
            self.numbers, self.outlines = numbers, outlines
            self.unused = max(self.unused, int(numbers.max()) + 1)
        return numbers

    def relabel(self, labels: Integers, low: Floats, high: Floats, weights: Integers | None = None) -> Integers:
        """Numbers in place of labels, for things that reach from `low` to `high`. Noise stays -1."""
        slots = labels + 1
        sizes = np.bincount(slots, weights, minlength=1)
        lows, highs = np.full((len(low), len(sizes)), np.inf), np.full((len(low), len(sizes)), -np.inf)
        for place in range(len(low)):
            np.minimum.at(lows[place], slots, low[place])
            np.maximum.at(highs[place], slots, high[place])
        spread = highs.max(axis=1) - lows.min(axis=1)
        held = 1 + np.flatnonzero(sizes[1:])
        numbers = np.full(len(sizes), -1)
        numbers[held] = self.assign(np.vstack([lows, highs])[:, held], sizes[held], spread)
        return numbers[slots]

    def state(self) -> dict[str, Sql]:
        if self.job.target is None:
            return {}
        outlines = pa.FixedSizeListArray.from_arrays(self.outlines.T.ravel(), len(self.outlines))
        rows = self.job.db.share("numbers", pa.table({"cluster": self.numbers, "outline": outlines}))
        pattern = "select cluster, outline::double[] as outline, [{}] as columns, {} as unused from {}"
        return {"numbers": compose(pattern, self.columns, self.unused, rows)}

    def _matches(self, outlines: Floats, spread: Floats) -> tuple[Integers, Integers]:
        """The places of the new and the old clusters that are the same segment."""
        from scipy.optimize import linear_sum_assignment
        from scipy.spatial import KDTree
        from scipy.spatial.distance import cdist

        now, before = (scaled(each.T, outlines[:, 0], spread) for each in (outlines, self.outlines))
        if len(now) * len(before) > MOST_PAIRS:
            old = KDTree(before).query(now)[1]
            new = np.flatnonzero(KDTree(now).query(before)[1][old] == np.arange(len(now)))
            old = old[new]
        else:
            costs = cdist(now, before)
            if self.boxes:  # a pair that cannot match must not push a true match aside
                costs = np.where(_overlap(now[:, None], before[None]), costs - costs.max() - 1, 0)
            new, old = linear_sum_assignment(costs)
        same = _overlap(now[new], before[old]) if self.boxes else slice(None)
        return new[same], old[same]


def _overlap(some: Floats, others: Floats) -> Flags:
    width = some.shape[-1] // 2
    meet = (some[..., :width] <= others[..., width:]) & (others[..., :width] <= some[..., width:])
    return np.asarray(meet.all(axis=-1))
