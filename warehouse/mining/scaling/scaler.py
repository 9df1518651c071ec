"""Fits the parameters of `normalize`, and applies them."""

import numpy as np
import pyarrow as pa

from warehouse.engine.arrays import finite_or_null, struct_type, structs_to_matrix, to_numpy
from warehouse.engine.names import free_names
from warehouse.engine.render import Name, Sql, compose, render
from warehouse.errors import counted
from warehouse.mining.method import Job, Macro, Result, renaming_notes
from warehouse.mining.scaling.options import Normalize
from warehouse.mining.scaling.statistics import Statistics, key_names, summary
from warehouse.mining.scaling.vectors import scaled


class Scaler:
    """Parameters for every group and column: the previous run's, or else newly fitted."""

    def __init__(self, job: Job, options: Normalize) -> None:
        self.job, self.options = job, options
        self.keys = key_names(options.by)
        self.range_low, self.range_width = float(options.range[0]), float(options.range[1] - options.range[0])
        self.rows = job.materialized()
        fitted = summary(self.rows, options.columns, options.by, moments=options.scale == "zscore")
        self.fitted = job.db.step("column_statistics", fitted)
        self.statistics = Statistics.read(job.db, self.fitted, options.columns)
        self.finite_counts = self.statistics.count.sum(axis=0)
        self.reused = job.same_options and "fitted" in job.previous and not options.refit
        if self.reused:
            merged = render(
                "mining/scaling/merged_statistics",
                previous=job.previous["fitted"],
                fitted=self.fitted,
                keys=self.keys,
                columns=options.columns,
            )
            self.fitted = job.db.step("merged_statistics", merged)
            self.statistics = Statistics.read(job.db, self.fitted, options.columns)
        self.center, self.spread = self.statistics.center_and_spread(options.scale)

    def result(self) -> Result:
        options = self.options
        added = self.job.new_columns(f"{column}_scaled" for column in options.columns)
        labels = free_names(["column_name", "count", "low", "high", "mean", "deviation"], options.by)
        return Result(
            self._render(
                "scaled_rows",
                rows=self.rows,
                added=list(added.values()),
                udf=self._udf() if options.apply == "python" else None,
                scaled_struct=self.job.new_columns(["_scaled"])["_scaled"],
            ),
            sides={"parameters": self._render("parameters", labels=labels)},
            macros=self._macros(labels),
            state={"fitted": compose("select * from {}", self.fitted)},
            reuses_fit=self.reused and not options.by,  # a new group is fitted when it comes
            notes=[*renaming_notes(added), *self._notes()],
        )

    def _udf(self) -> Name:
        """One call scales all the columns of a batch of rows, since each call has a fixed cost."""
        width = len(self.options.columns)
        labels = [f"x{index + 1}" for index in range(width)]

        def scale_rows(values: pa.ChunkedArray, group: pa.ChunkedArray) -> pa.Array:
            groups = to_numpy(group) if self.keys else slice(1)
            result = scaled(structs_to_matrix(values), self.center[groups].T, self.spread[groups].T)
            if (self.range_low, self.range_width) != (0, 1):
                result = result * self.range_width + self.range_low
            flat, rows = finite_or_null(result.ravel()), len(values)
            return pa.StructArray.from_arrays([flat.slice(index * rows, rows) for index in range(width)], labels)

        return self.job.db.function("_scale_rows", scale_rows, [struct_type(width), "bigint"], struct_type(width))

    def _macros(self, labels: dict[str, Name]) -> dict[str, Macro]:
        if self.job.target is None:
            return {}
        arguments = free_names(self.options.columns, self.options.by)
        return {
            name: Macro(
                [*self.options.by, *(each.last for each in arguments.values())],
                self._render(
                    "scale_macro",
                    inverse=name == "unscale",
                    arguments=list(arguments.values()),
                    parameters=self.job.target.suffixed("parameters"),
                    labels=labels,
                ),
            )
            for name in ("scale", "unscale")
        }

    def _notes(self) -> list[str]:
        total = self.job.db.count(self.rows)
        notes = [
            f"{column} is NULL, NaN or infinite in {counted(total - int(finite), 'row')}, scaled to NULL."
            for column, finite in zip(self.options.columns, self.finite_counts, strict=True)
            if finite < total
        ]
        if self.reused:
            notes.append("Scaled with the stored parameters. Set refit to fit them anew.")
        return notes if total else ["There are no rows to scale."]

    def _render(self, template: str, **values: object) -> Sql:
        ungrouped = [] if self.keys else np.column_stack([self.center[0], self.spread[0]]).tolist()
        return render(
            f"mining/scaling/{template}",
            columns=self.options.columns,
            by=self.options.by,
            keys=self.keys,
            zscore=self.options.scale == "zscore",
            fitted=self.fitted,
            ungrouped=ungrouped,
            range_low=self.range_low,
            range_width=self.range_width,
            **values,
        )
