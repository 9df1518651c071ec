"""What the grid methods share: cells of equal width between each column's minimum and maximum."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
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


class Grid:
    """A cell has a coordinate from 0 along each column, and an id: its index in row-major order."""

    def __init__(self, features: Features, size: int) -> None:
        features.job.require_numbers("columns", *filter(features.job.is_text, features.columns))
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

    def cells_of(self, values: Floats) -> Integers:
        """The ids of the cells of some (features, rows)."""
        places = (values - self.low[:, None]) * self.size / np.where(self.span, self.span, 1)[:, None]
        return np.asarray(np.ravel_multi_index(tuple(places.astype(np.int64)), self.shape, mode="clip"))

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


@dataclass(frozen=True)
class CellClusters:
    """The occupied cells of a grid, with their counts and labels, and what those were found with."""

    grid: Grid
    cells: Integers
    counts: Integers
    labels: Integers
    density: float
    min_size: int
    notes: list[str]

    def result(
        self, seed: int, sides: Mapping[str, Callable[[], Sql]] | None = None, macros: Mapping[str, Macro] | None = None
    ) -> Result:
        """Gives each row the cluster of its cell."""
        grid, cells, features = self.grid, self.cells, self.grid.features
        low, high = (grid.lower_edges(grid.coordinates(cells) + offset) for offset in (0, 1))
        numbering = Numbering(features.job, features.columns, by_bounding_box=True)
        clusters = numbering.relabel(self.labels, low, high, self.counts)

        def cluster_of(cell: pa.ChunkedArray) -> pa.Array:
            ids = to_numpy(cell)
            return to_arrow(clusters[cells.searchsorted(ids)].astype(np.int32), ids < 0)

        udf = features.db.function("_cluster_of", cluster_of, ["bigint"], "integer") if cells.size else None
        report = Report(features, features.usable_count, ["cluster"], seed, features.fit_space(None, "minmax"))
        note = f"{counted(grid.size, 'cell')} along each column; dense from {self.density:.4g} rows"
        note += f"; clusters from {self.min_size:,} rows." if self.min_size > 1 else "."
        hint = ["No cell is dense. Lower density, or use a coarser grid."] if (self.labels == NOISE).all() else []
        return report.result(
            grid.render("labelled_rows", udf=udf, added=report.added),
            quality={"grid": grid.size, "density": float(self.density), "min_size": self.min_size},
            state=numbering.state(),
            notes=[note, *self.notes, *hint] if cells.size else [],
            sides=sides,
            macros=macros,
        )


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
