"""The side results of every clustering: `centers`, `profile` and `quality`."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np

from warehouse.engine.arrays import Floats, to_arrow, to_numpy, to_table
from warehouse.engine.names import free_names
from warehouse.engine.render import Name, Sql, compose, names
from warehouse.errors import counted
from warehouse.mining.clusters.common.features import Features, sample_rows
from warehouse.mining.clusters.common.numbering import NOISE
from warehouse.mining.clusters.common.silhouette import SILHOUETTE_ROWS, silhouette
from warehouse.mining.clusters.common.space import MetricSpace
from warehouse.mining.method import Macro, OnDemand, Result, renaming_notes
from warehouse.mining.scaling.statistics import Statistics, summary
from warehouse.mining.scaling.vectors import scaled

MIN_DESCRIBED_DIFFERENCE = 0.5  # from the overall mean, in standard deviations
MAX_DESCRIBED_COLUMNS = 3


class Report:
    """Describes the clusters in a main result. `added` lists the columns that it adds to the input."""

    def __init__(
        self, features: Features, usable_count: int, added: Sequence[str], seed: int, space: MetricSpace
    ) -> None:
        self.features, self.usable_count, self.seed, self.space = features, usable_count, seed, space
        self.db, self.columns = features.db, features.columns
        self.added = features.job.new_columns(added)

    def result(
        self,
        main: Sql,
        *,
        quality: Mapping[str, object],
        state: Mapping[str, Sql],
        notes: Sequence[str] = (),
        centers: Mapping[int, Floats] | None = None,
        squared_cost: bool = False,
        sides: Mapping[str, Callable[[], Sql]] | None = None,
        macros: Mapping[str, Macro] | None = None,
    ) -> Result:
        """`quality` has the method's own columns of that side result. `centers`, by cluster, default to the means."""
        self.main = main
        notes = [*renaming_notes(self.added), *notes]
        if not self.usable_count:
            notes.append("There are no rows to cluster.")
        if skipped := self.features.row_count - self.usable_count:
            notes.append(f"No cluster for {counted(skipped, 'row')} with a NULL, NaN or infinite value.")
        common_sides = {
            "centers": lambda: self._centers(centers),
            "profile": self._profile,
            "quality": lambda: self._quality(quality, squared_cost),
        }
        return Result(main, OnDemand({**common_sides, **(sides or {})}), macros or {}, state, notes)

    @cached_property
    def _summarized_columns(self) -> list[str]:
        return [*self.columns, *([self.added["distance"].last] if "distance" in self.added else [])]

    @cached_property
    def _members(self) -> Name:
        cluster, labelled = self.added["cluster"], self.db.view("labelled_rows", self.main)
        pattern = "select {}, {} from {} where {} is not null"
        return self.db.step("members", compose(pattern, cluster, names(self._summarized_columns), labelled, cluster))

    @cached_property
    def _clusters(self) -> tuple[list[int], Statistics]:
        """The cluster numbers, noise included, and the statistics of each cluster."""
        query = summary(self._members, self._summarized_columns, [self.added["cluster"].last])
        table = self.db.step("cluster_statistics", query)
        numbers = self.db.arrow(compose("select key_1 from {}", table))[0].to_pylist()
        return numbers, Statistics.read(self.db, table, self._summarized_columns)

    @cached_property
    def _differences(self) -> Floats:
        """(clusters, features): how far the cluster's mean lies above the overall mean, in standard deviations."""
        overall = self.features.statistics
        return scaled(self._clusters[1].mean[:, : len(self.columns)], overall.mean, overall.deviation)

    def _centers(self, centers: Mapping[int, Floats] | None) -> Sql:
        numbers, statistics = self._clusters
        width, sizes = len(self.columns), statistics.count[:, 0]
        values = np.reshape([centers[each] for each in numbers], (-1, width)) if centers else statistics.mean
        labels = free_names(["cluster", "size", "share", "description"], self.columns)
        table = {
            labels["cluster"].last: np.array(numbers, np.int32),
            labels["size"].last: sizes.astype(np.int64),
            labels["share"].last: sizes / max(self.usable_count, 1),
            **{column: values[:, index] for index, column in enumerate(self.columns)},
            labels["description"].last: to_arrow(list(map(self._description, range(len(numbers))))).cast("string"),
        }
        shared = self.db.share("centers", to_table(table))
        return compose("select * from {} where {} != {}", shared, labels["cluster"], NOISE)

    def _description(self, index: int) -> str:
        differences, means = self._differences[index], self._clusters[1].mean[index]
        phrases = [
            f"{'high' if differences[feature] > 0 else 'low'} {self.columns[feature]} "
            f"({_format_number(means[feature])} against {_format_number(self.features.statistics.mean[0, feature])})"
            for feature in np.argsort(-np.abs(differences), kind="stable")[:MAX_DESCRIBED_COLUMNS]
            if abs(differences[feature]) >= MIN_DESCRIBED_DIFFERENCE
        ]
        return ", ".join(phrases) or "near the average"

    def _profile(self) -> Sql:
        numbers, statistics = self._clusters
        width = len(self.columns)
        table = {
            "cluster": np.repeat(np.array(numbers, np.int32), width),
            "size": statistics.count[:, :width].ravel().astype(np.int64),
            "column_name": to_arrow(self.columns * len(numbers)).cast("string"),
            **{name: getattr(statistics, name)[:, :width].ravel() for name in ("mean", "deviation", "low", "high")},
            "overall_mean": np.tile(self.features.statistics.mean[0], len(numbers)),
            "difference": self._differences.ravel(),
        }
        return compose("select * from {}", self.db.share("profile", to_table(table)))

    def _quality(self, method_columns: Mapping[str, object], squared_cost: bool) -> Sql:
        numbers, statistics = self._clusters
        is_cluster, sizes = np.array(numbers) != NOISE, statistics.count[:, 0]
        if "distance" in self.added:
            mean, deviation = statistics.mean[:, -1], statistics.deviation[:, -1]
            mean_costs = mean**2 + deviation**2 if squared_cost else mean
        else:  # the mean squared distance to the cluster's mean
            mean_costs = np.square(scaled(statistics.deviation, np.zeros(1), self.space.spread)).sum(axis=1)
        quality = {
            "clusters": int(is_cluster.sum()),
            "rows": self.usable_count,
            "noise": int(sizes[~is_cluster].sum()),
            "skipped": self.features.row_count - self.usable_count,
            "cost": float((sizes * mean_costs)[is_cluster].sum()),
            "silhouette": None if "silhouette" in method_columns else self._silhouette(),
            "converged": True,
            **method_columns,
        }
        null = to_arrow([0.0], np.array([True]))
        row = to_table({key: null if value is None else [value] for key, value in quality.items()})
        return compose("select * from {}", self.db.share("quality", row))

    def _silhouette(self) -> float | None:
        cluster = self.added["cluster"]
        query = compose("select * from {} where {} != {}", self._members, cluster, NOISE)
        members = self.db.view("members_without_noise", query)
        rows = sample_rows(self.db, members, [cluster.last, *self.columns], SILHOUETTE_ROWS, self.seed)
        labels, *values = (to_numpy(rows[index]) for index in range(len(self.columns) + 1))
        points = self.space.to_points(np.array(values))
        return silhouette(self.space.distances(points, points), labels.astype(np.int64))


def _format_number(number: float) -> str:
    """Three significant digits, or all those before the decimal point if there are more."""
    return f"{number:,.0f}" if 100 <= abs(number) < 1e15 else f"{number + 0.0:.3g}"
