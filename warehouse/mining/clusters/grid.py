"""What the grid methods share: equal cells between each column's least and greatest value."""

from collections.abc import Callable, Mapping

import numpy as np
import pyarrow as pa

from warehouse.engine.render import Sql
from warehouse.errors import counted
from warehouse.mining.clusters.features import Features, fetch
from warehouse.mining.clusters.neighbors import connect
from warehouse.mining.clusters.numbering import Numbering
from warehouse.mining.clusters.report import NOISE, Report
from warehouse.mining.method import Macro, Result
from warehouse.mining.scaling.vectors import Floats, Integers

ROWS_PER_CELL = 4  # the least, were rows spread evenly, in a grid whose size is chosen for the user


class Grid:
    """A cell has a place along each column, and one number made of its places."""

    def __init__(self, features: Features, size: int) -> None:
        self.features, self.size = features, size
        statistics = features.statistics
        self.low, self.span = np.nan_to_num(statistics.low[0]), np.nan_to_num(statistics.high - statistics.low)[0]
        self.shape = (size,) * len(features.columns)

    def render(self, template: str, **values: object) -> Sql:
        axes = list(zip(self.features.columns, self.low.tolist(), self.span.tolist(), strict=True))
        return self.features.render(template, axes=axes, size=self.size, **values)

    def occupied(self) -> tuple[Integers, Integers]:
        """The numbers of the cells that hold rows, in order, and how many each holds."""
        cells = fetch(self.features.db, self.render("occupied"))
        return cells["cell"].to_numpy(), cells["count"].to_numpy()

    def places(self, cells: Integers) -> Integers:
        """A row per column."""
        return np.array(np.unravel_index(cells, self.shape))

    def edges(self, places: Integers) -> Floats:
        """Where the cells at these places begin, in the data's own units."""
        return np.asarray(self.low[:, None] + self.span[:, None] * places / self.size)

    def result(
        self,
        cells: Integers,
        counts: Integers,
        labels: Integers,
        seed: int,
        density: float,
        *,
        sides: Mapping[str, Callable[[], Sql]] | None = None,
        macros: Mapping[str, Macro] | None = None,
    ) -> Result:
        """Gives each row the label of its cell."""
        features, places = self.features, self.places(cells)
        numbering = Numbering(features.job, features.columns, boxes=True)
        clusters = numbering.relabel(labels, self.edges(places), self.edges(places + 1), counts)

        def cluster_of(cell: pa.ChunkedArray) -> pa.Array:
            numbers = cell.fill_null(-1).to_numpy()
            found = clusters[cells.searchsorted(numbers)]
            return pa.array(found.astype(np.int32), mask=numbers < 0)

        udf = features.db.function("_cluster_of", cluster_of, ["bigint"], "integer") if cells.size else None
        report = Report(features, features.usable_count, ["cluster"], seed, features.space(None, "minmax"))
        note = f"{counted(self.size, 'cell')} along each column; dense from {density:.4g} rows."
        hint = ["No cell is dense. Lower density, or use a coarser grid."] if (labels == NOISE).all() else []
        return report.result(
            self.render("gridded", udf=udf, added=report.added),
            figures={"grid": self.size, "density": float(density)},
            state=numbering.state(),
            notes=[note, *hint] if cells.size else [],
            sides=sides,
            macros=macros,
        )


def fitting_size(features: Features) -> int:
    """The finest grid, in powers of two from 4 to 64, whose cells would not be nearly empty."""
    along = (max(features.usable_count, 1) / ROWS_PER_CELL) ** (1 / len(features.columns))
    return int(2 ** np.clip(np.floor(np.log2(along) + 1e-9), 2, 6))


def fitting_density(counts: Integers | Floats, cells: int) -> float:
    """More than an even spread would give, and at least half of what an occupied cell holds on average."""
    rows = counts.sum()
    return float(max(2, rows / cells, rows / max(np.count_nonzero(counts), 1) / 2))


def components(places: Integers, *, corners: bool) -> Integers:
    """Labels cells, from 0, so that those which share a face, or perhaps just a corner, are together."""
    return connect(places.astype(float), np.inf if corners else 1.0, eps=1.0, min_points=1, threads=1)[0]
