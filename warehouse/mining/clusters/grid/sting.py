"""STING, the statistical information grid (Wang, Yang and Muntz, 1997)."""

from typing import Self

from pydantic import Field, model_validator

from warehouse.engine.render import Name, Sql, compose, names
from warehouse.errors import OptionError
from warehouse.mining.clusters.grid.options import FullGrid
from warehouse.mining.method import Columns, Job, Macro, Result

DEFAULT_SIZES = [4, 8, 16, 32, 64, 128, 256]


class Sting(FullGrid):
    main_options = ("columns", "grid", "density", "measures", "region")

    grid: int | None = Field(
        None,
        ge=2,
        le=1024,
        description="The cells along each column at the finest level: a power of two. Default: chosen with density.",
    )
    measures: Columns = Field([], description="The columns that cells hold statistics of. Default: `columns`.")
    region: list[float] = Field(
        [], description="A low and a high bound for each column in turn. Adds the side result `region`."
    )

    @model_validator(mode="after")
    def _check_grid(self) -> Self:
        if self.grid and self.grid.bit_count() != 1:
            raise OptionError("grid", f"each level halves the cells, so it must be a power of two (got {self.grid}).")
        if self.region and len(self.region) != 2 * len(self.columns):
            raise OptionError("region", f"expected {2 * len(self.columns)} numbers (got {len(self.region)}).")
        if not all(low <= high for low, high in zip(self.region[::2], self.region[1::2], strict=True)):
            raise OptionError("region", "each column's low bound must come before its high bound.")
        return self


def sting(job: Job, options: Sting) -> Result:
    """Summarize rows in a hierarchy of cells, and join the dense ones into clusters.

    Gives the input plus cluster (-1 is noise). Side results: cells, region, centers, profile, quality.
    """
    from functools import cache

    from warehouse.mining.clusters.common.features import Features
    from warehouse.mining.clusters.grid.automatic import cluster_cells
    from warehouse.mining.clusters.grid.labellers import join_dense_cells
    from warehouse.mining.scaling.statistics import summary

    job.require_numbers("measures", *options.measures)
    clusters = cluster_cells(Features(job, options.columns), options, DEFAULT_SIZES, join_dense_cells)
    grid = clusters.grid
    depth = grid.size.bit_length() - 1

    @cache
    def hierarchy() -> Name:
        measures = options.measures or options.columns
        cell_measures = job.db.view("cell_measures", grid.render("cell_measures", measures=measures))
        columns = [f"measure_{index}" for index in range(len(measures) + 1)]
        finest = job.db.view("finest_cells", summary(cell_measures, columns, ["cell"]))
        return job.db.step("cells", grid.render("hierarchy", finest=finest, measures=measures, depth=depth))

    def region(table: Name, bounds: list[float] | list[Name]) -> Sql:
        return grid.render("region", cells=table, bounds=bounds, depth=depth)

    sides = {"cells": lambda: compose("select * from {}", hierarchy())}
    if options.region:
        sides["region"] = lambda: region(hierarchy(), options.region)
    macros = {}
    if job.target:
        bounds = [f"{column}_{end}" for column in options.columns for end in ("low", "high")]
        macros["within"] = Macro(bounds, region(job.target.suffixed("cells"), names(bounds)), returns_table=True)
    return clusters.result(options.seed, sides, macros)
