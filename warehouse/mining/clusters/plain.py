"""The steps of k-means and k-medoids in NumPy, for input so small that compiling `kernels` would not pay."""

import numpy as np

from warehouse.mining.scaling.vectors import Floats, Integers


def squares(points: Floats, centers: Floats) -> Floats:
    """The squared distances, with a row per centre."""
    total = np.zeros((centers.shape[1], points.shape[1]))
    for of_points, of_centers in zip(points, centers, strict=True):
        gaps = of_points - of_centers[:, None]
        gaps *= gaps
        total += gaps
    return total


def nearest(points: Floats, centers: Floats) -> tuple[Integers, Floats]:
    """For each point, the nearest centre and the square of its distance."""
    each = squares(points, centers)
    return each.argmin(axis=0), each.min(axis=0)


def totals(points: Floats, weights: Floats, centers: Floats, threads: int) -> tuple[Floats, Floats, float]:
    """The weighted sum and the weight of the points nearest to each centre, and the cost."""
    labels, costs = nearest(points, centers)
    k = centers.shape[1]
    sums = np.array([np.bincount(labels, row * weights, k) for row in points], float)
    return sums, np.bincount(labels, weights, k).astype(float), float((costs * weights).sum())


def add_swap_costs(distances: Floats, labels: Integers, first: Floats, second: Floats, changes: Floats) -> None:
    """As in `kernels`, given the distances from each row to each candidate. It overwrites those."""
    distances -= first[:, None]
    changes[-1] += np.minimum(distances, 0).sum(axis=0)
    distances.clip(0, (second - first)[:, None], out=distances)
    for label in np.unique(labels):
        changes[label] += distances[labels == label].sum(axis=0)
