"""How far apart two rows are: their scaling, and the metric."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from warehouse.mining.scaling.macros import EARTH_RADIUS_KM
from warehouse.mining.scaling.vectors import Floats, scaled

POWERS = {"manhattan": 1.0, "chebyshev": np.inf}


@dataclass(frozen=True)
class Space:
    """Turns values into points. Both are matrices with a row per column of the data."""

    center: Floats
    spread: Floats
    metric: str = "euclidean"
    p: float | None = None

    @property
    def power(self) -> float:
        """The power of the Minkowski distance that ranks pairs of points as the metric does."""
        return self.p or POWERS.get(self.metric, 2.0)

    @cached_property
    def is_plain(self) -> bool:
        """Whether values are points as they stand."""
        return self.metric != "haversine" and not self.center.any() and bool((self.spread == 1).all())

    @cached_property
    def divisors(self) -> Floats:
        """The spreads, such that a column without any scales to 0."""
        return np.where(self.spread == 0, np.inf, self.spread)

    def points(self, values: Floats) -> Floats:
        if self.metric == "haversine":  # on the unit sphere, where a longer chord is a longer arc
            latitude, longitude = np.radians(values)
            parallel = np.cos(latitude)
            return np.array([parallel * np.cos(longitude), parallel * np.sin(longitude), np.sin(latitude)])
        return values if self.is_plain else scaled(values, self.center[:, None], self.spread[:, None])

    def values(self, points: Floats) -> Floats:
        """The inverse of scaling."""
        return points * self.spread[:, None] + self.center[:, None]

    def distances(self, some: Floats, others: Floats) -> Floats:
        """A matrix with a row for each of `some` points, and a column for each of the `others`."""
        from scipy.spatial.distance import cdist

        result: Floats
        if self.metric == "jaccard":
            result = cdist(some.T != 0, others.T != 0, "jaccard")
        else:
            result = cdist(np.ascontiguousarray(some.T), np.ascontiguousarray(others.T), "minkowski", p=self.power)
        return self.from_straight(result)

    def from_straight(self, distance: Floats) -> Floats:
        """The metric's distance between points that lie this far apart in a straight line."""
        if self.metric != "haversine":
            return distance
        return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(distance / 2, 1))

    def to_straight(self, distance: float) -> float:
        if self.metric != "haversine":
            return distance
        return float(2 * np.sin(distance / EARTH_RADIUS_KM / 2)) if distance < np.pi * EARTH_RADIUS_KM else 3.0
