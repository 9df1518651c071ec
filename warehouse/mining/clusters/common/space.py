"""The distance between two rows: how their values are scaled, and the metric."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from warehouse.engine.arrays import Floats
from warehouse.mining.clusters.common.options import EARTH_RADIUS_KM
from warehouse.mining.scaling.vectors import scaled

MINKOWSKI_POWERS = {"manhattan": 1.0, "chebyshev": np.inf}


@dataclass(frozen=True)
class MetricSpace:
    """Turns values, which are in the data's own units, into points, which are scaled. Both are (features, rows)."""

    center: Floats
    spread: Floats
    metric: str = "euclidean"
    p: float | None = None

    @property
    def power(self) -> float:
        """The power of the Minkowski distance that ranks pairs of points as the metric does."""
        return self.p or MINKOWSKI_POWERS.get(self.metric, 2.0)

    @cached_property
    def is_identity(self) -> bool:
        """Whether points equal values."""
        return self.metric != "haversine" and not self.center.any() and bool((self.spread == 1).all())

    @cached_property
    def divisors(self) -> Floats:
        """The spreads, with infinity for 0 so that a constant column scales to 0."""
        return np.where(self.spread == 0, np.inf, self.spread)

    def to_points(self, values: Floats) -> Floats:
        if self.metric == "haversine":  # points on the unit sphere, where a longer chord means a longer arc
            latitude, longitude = np.radians(values)
            radius = np.cos(latitude)
            return np.array([radius * np.cos(longitude), radius * np.sin(longitude), np.sin(latitude)])
        return values if self.is_identity else scaled(values, self.center[:, None], self.spread[:, None])

    def to_values(self, points: Floats) -> Floats:
        """The inverse of scaling."""
        return points * self.spread[:, None] + self.center[:, None]

    def distances(self, points: Floats, others: Floats) -> Floats:
        """The distance matrix, (points, others)."""
        from scipy.spatial.distance import cdist

        result: Floats
        if self.metric == "jaccard":
            result = cdist(points.T != 0, others.T != 0, "jaccard")
        else:
            result = cdist(np.ascontiguousarray(points.T), np.ascontiguousarray(others.T), "minkowski", p=self.power)
        return self.from_minkowski(result)

    def from_minkowski(self, distance: Floats) -> Floats:
        """The metric's distance, given the Minkowski distance of two points. For haversine: from chord to km."""
        if self.metric != "haversine":
            return distance
        return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(distance / 2, 1))

    def to_minkowski(self, distance: float) -> float:
        if self.metric != "haversine":
            return distance
        # No chord of the unit sphere is as long as 3.
        return float(2 * np.sin(distance / EARTH_RADIUS_KM / 2)) if distance < np.pi * EARTH_RADIUS_KM else 3.0
