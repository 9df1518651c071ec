"""What the grid methods share: cells of equal width between each column's minimum and maximum."""

from collections.abc import Callable, Iterable, Mapping
from itertools import product

import numpy as np
import pyarrow as pa

from warehouse.engine.arrays import Floats, Integers, to_arrow, to_numpy
from warehouse.engine.render import Sql
from warehouse.errors import counted
from warehouse.mining.clusters.common.features import Features
from warehouse.mining.clusters.common.numbering import NOISE, Numbering
from warehouse.mining.clusters.common.report import Report
from warehouse.mining.method import Macro, Result

MIN_ROWS_PER_CELL = 4  # on average, in a grid of the default size


class Grid:
    """A cell has a coordinate from 0 along each column, and an id: its index in row-major order."""

    def __init__(self, features: Features, size: int) -> None:
        self.features, self.size = features, size
        statistics = features.statistics
        self.low, self.span = np.nan_to_num(statistics.low[0]), np.nan_to_num(statistics.high - statistics.low)[0]
        self.shape = (size,) * len(features.columns)

    def render(self, template: str, **values: object) -> Sql:
        axes = list(zip(self.features.columns, self.low.tolist(), self.span.tolist(), strict=True))
        return self.features.render(f"grid/{template}", axes=axes, size=self.size, **values)

    def cell_counts(self) -> tuple[Integers, Integers]:
        """The ids of the cells that hold rows, in order, and how many rows each holds."""
        cells = self.features.db.arrow(self.render("cell_counts"))
        return to_numpy(cells["cell"]), to_numpy(cells["count"])

    def coordinates(self, cells: Integers) -> Integers:
        """(features, cells)"""
        return np.array(np.unravel_index(cells, self.shape))

    def lower_edges(self, coordinates: Integers) -> Floats:
        """Where the cells at these coordinates begin, in the data's own units."""
        return np.asarray(self.low[:, None] + self.span[:, None] * coordinates / self.size)

    def label_touching(self, cells: Integers) -> Integers:
        """Labels cells from 0, so that those which touch, if only at a corner, have one label. Ids must be in order."""
        # With one more cell along each axis, the end of a row does not touch the start of the next.
        strides = (self.size + 1) ** np.arange(len(self.shape))[::-1]
        keys = strides @ self.coordinates(cells)

        def neighbors(offset: int) -> tuple[Integers, Integers]:
            found = keys.searchsorted(keys + offset)
            exists = np.flatnonzero(keys.take(found, mode="clip") == keys + offset)
            return exists, found[exists]

        offsets = np.array(list(product((-1, 0, 1), repeat=len(self.shape)))) @ strides
        return connected_components(cells.size, map(neighbors, offsets[offsets > 0]))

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
        """Gives each row the cluster of its cell."""
        features, coordinates = self.features, self.coordinates(cells)
        numbering = Numbering(features.job, features.columns, by_bounding_box=True)
        clusters = numbering.relabel(labels, self.lower_edges(coordinates), self.lower_edges(coordinates + 1), counts)

        def cluster_of(cell: pa.ChunkedArray) -> pa.Array:
            ids = to_numpy(cell)
            return to_arrow(clusters[cells.searchsorted(ids)].astype(np.int32), ids < 0)

        udf = features.db.function("_cluster_of", cluster_of, ["bigint"], "integer") if cells.size else None
        report = Report(features, features.usable_count, ["cluster"], seed, features.fit_space(None, "minmax"))
        note = f"{counted(self.size, 'cell')} along each column; dense from {density:.4g} rows."
        hint = ["No cell is dense. Lower density, or use a coarser grid."] if (labels == NOISE).all() else []
        return report.result(
            self.render("labelled_rows", udf=udf, added=report.added),
            quality={"grid": self.size, "density": float(density)},
            state=numbering.state(),
            notes=[note, *hint] if cells.size else [],
            sides=sides,
            macros=macros,
        )


def default_size(features: Features) -> int:
    """The finest grid, in powers of two from 4 to 64, whose cells would not be nearly empty."""
    cells_per_axis = (max(features.usable_count, 1) / MIN_ROWS_PER_CELL) ** (1 / len(features.columns))
    return int(2 ** np.clip(np.floor(np.log2(cells_per_axis) + 1e-9), 2, 6))


def default_density(counts: Integers | Floats, cell_count: int) -> float:
    """At least the mean count of all cells, and at least half the mean count of the occupied ones."""
    rows = counts.sum()
    return float(max(2, rows / cell_count, rows / max(np.count_nonzero(counts), 1) / 2))


def connected_components(count: int, edge_batches: Iterable[tuple[Integers, Integers]]) -> Integers:
    """Labels `count` nodes from 0. Edges come in batches, since a cell in six columns has up to 728 neighbours."""
    from scipy.sparse import coo_array, csgraph

    labels = np.arange(count)
    for sources, targets in edge_batches:
        edges = np.array([labels[sources], labels[targets]])
        edges = edges[:, edges[0] != edges[1]]
        if edges.size:
            graph = coo_array((np.ones(edges.shape[1], np.bool_), tuple(edges)), shape=(labels.max() + 1,) * 2)
            labels = csgraph.connected_components(graph, directed=False)[1][labels].astype(np.int64)
    return labels
