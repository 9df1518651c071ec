"""What every clustering tells about itself: centres, a profile of each cluster, and quality figures."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from warehouse.engine.render import Name, Sql, compose, names
from warehouse.errors import counted
from warehouse.mining.clusters.features import Features, fetch, sample
from warehouse.mining.clusters.silhouette import SAMPLE, silhouette
from warehouse.mining.clusters.space import Space
from warehouse.mining.method import Macro, OnDemand, Result, free_names, renaming_notes
from warehouse.mining.scaling.statistics import Statistics, summary
from warehouse.mining.scaling.vectors import Floats, floats, scaled

NOISE = -1
NOTABLE = 0.5  # deviations from the overall mean that set a cluster apart
MOST_TRAITS = 3


class Report:
    """Describes the clusters of a main result, whose new columns are named as in `added`."""

    def __init__(self, features: Features, usable: int, added: Sequence[str], seed: int, space: Space) -> None:
        self.features, self.usable, self.seed, self.space = features, usable, seed, space
        self.db, self.columns = features.db, features.columns
        self.added = features.job.new_columns(added)

    def result(
        self,
        main: Sql,
        *,
        figures: Mapping[str, object],
        state: Mapping[str, Sql],
        notes: Sequence[str] = (),
        centers: Mapping[int, Floats] | None = None,
        squared: bool = False,
        sides: Mapping[str, Callable[[], Sql]] | None = None,
        macros: Mapping[str, Macro] | None = None,
    ) -> Result:
        """`centers` are by cluster; without them a cluster's centre is its mean. `figures` join the quality."""
        self.main = main
        notes = [*renaming_notes(self.added), *notes]
        if not self.usable:
            notes.append("There are no rows to cluster.")
        if unusable := self.features.total - self.usable:
            notes.append(f"No cluster for {counted(unusable, 'row')} with a NULL, NaN or infinite value.")
        makers = {
            "centers": lambda: self._centers(centers),
            "profile": self._profile,
            "quality": lambda: self._quality(figures, squared),
        }
        return Result(main, OnDemand({**makers, **(sides or {})}), macros or {}, state, notes)

    @cached_property
    def _measured(self) -> list[str]:
        return [*self.columns, *([self.added["distance"].last] if "distance" in self.added else [])]

    @cached_property
    def _members(self) -> Name:
        cluster = self.added["cluster"]
        pattern = "select {}, {} from (\n{}\n) where {} is not null"
        return self.db.step("members", compose(pattern, cluster, names(self._measured), self.main, cluster))

    @cached_property
    def _clusters(self) -> tuple[list[int], Statistics]:
        table = self.db.step("clusters", summary(self.db, self._members, self._measured, [self.added["cluster"].last]))
        numbers = fetch(self.db, compose("select key_1 from {}", table))[0].to_pylist()
        return numbers, Statistics.read(self.db, table, self._measured)

    @cached_property
    def _differences(self) -> Floats:
        """By cluster and column: how many overall deviations its mean lies above the overall mean."""
        overall = self.features.statistics
        return scaled(self._clusters[1].mean[:, : len(self.columns)], overall.mean, overall.deviation)

    def _centers(self, centers: Mapping[int, Floats] | None) -> Sql:
        numbers, figures = self._clusters
        width, sizes = len(self.columns), figures.count[:, 0]
        values = np.reshape([centers[each] for each in numbers], (-1, width)) if centers else figures.mean
        descriptions = [self._description(place) for place in range(len(numbers))]
        labels = free_names(["cluster", "size", "share", "description"], self.columns)
        table = {
            labels["cluster"].last: pa.array(numbers, pa.int32()),
            labels["size"].last: sizes.astype(np.int64),
            labels["share"].last: sizes / max(self.usable, 1),
            **{column: values[:, place] for place, column in enumerate(self.columns)},
            labels["description"].last: pa.array(descriptions, pa.string()),
        }
        shared = self.db.share("centers", pa.table(table))
        return compose("select * from {} where {} != {}", shared, labels["cluster"], NOISE)

    def _description(self, place: int) -> str:
        differences, means = self._differences[place], self._clusters[1].mean[place]
        traits = [
            f"{'high' if differences[at] > 0 else 'low'} {self.columns[at]} "
            f"({readable(means[at])} against {readable(self.features.statistics.mean[0, at])})"
            for at in np.argsort(-np.abs(differences), kind="stable")[:MOST_TRAITS]
            if abs(differences[at]) >= NOTABLE
        ]
        return ", ".join(traits) or "near the average"

    def _profile(self) -> Sql:
        numbers, figures = self._clusters
        width = len(self.columns)
        table = {
            "cluster": np.repeat(np.array(numbers, np.int32), width),
            "size": figures.count[:, :width].ravel().astype(np.int64),
            "column_name": pa.array(self.columns * len(numbers), pa.string()),
            **{name: getattr(figures, name)[:, :width].ravel() for name in ("mean", "deviation", "low", "high")},
            "overall_mean": np.tile(self.features.statistics.mean[0], len(numbers)),
            "difference": self._differences.ravel(),
        }
        return compose("select * from {}", self.db.share("profile", pa.table(table)))

    def _quality(self, own: Mapping[str, object], squared: bool) -> Sql:
        numbers, figures = self._clusters
        real, sizes = np.array(numbers) != NOISE, figures.count[:, 0]
        if "distance" in self.added:
            mean, deviation = figures.mean[:, -1], figures.deviation[:, -1]
            costs = mean**2 + deviation**2 if squared else mean
        else:  # the squared distances to the mean
            costs = np.square(scaled(figures.deviation, np.zeros(1), self.space.spread)).sum(axis=1)
        quality = {
            "clusters": int(real.sum()),
            "rows": self.usable,
            "noise": int(sizes[~real].sum()),
            "skipped": self.features.total - self.usable,
            "cost": float((sizes * costs)[real].sum()),
            "silhouette": None if "silhouette" in own else self._silhouette(),
            "converged": True,
            **own,
        }
        row = pa.table(
            {key: pa.array([value], pa.float64() if value is None else None) for key, value in quality.items()}
        )
        return compose("select * from {}", self.db.share("quality", row))

    def _silhouette(self) -> float | None:
        cluster = self.added["cluster"]
        members = self.db.view("clustered", compose("select * from {} where {} != {}", self._members, cluster, NOISE))
        rows = sample(self.db, members, [cluster.last, *self.columns], SAMPLE, self.seed)
        labels, *values = (floats(rows[place]) for place in range(len(self.columns) + 1))
        points = self.space.points(np.array(values))
        return silhouette(self.space.distances(points, points), labels.astype(np.int64))


def readable(number: float, digits: int = 3) -> str:
    """A number with a few significant digits, and all those before the point."""
    return f"{number:,.0f}" if 10 ** (digits - 1) <= abs(number) < 1e15 else f"{number + 0.0:.{digits}g}"
