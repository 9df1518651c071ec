"""A fitted model as plain data, and the one piece of code that predicts from it, whichever library fitted it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from warehouse.engine.arrays import Floats, Integers
from warehouse.engine.compiled import kernel
from warehouse.mining.classify.calibration import Calibration
from warehouse.mining.classify.encoding import Matrix

# A row goes to the `left` child if its `feature` is at most `threshold`. Children are numbered within their tree.
NODE = np.dtype(
    [("tree", "i4"), ("feature", "i4"), ("threshold", "f8"), ("left", "i4"), ("right", "i4"), ("value", "f8")],
    align=True,
)
LEAF = -1  # in place of a feature
MIN_VOTE_SHARE = 0.002  # keeps the log odds of a unanimous forest finite
BLOCK_ROWS = 4_096  # so many rows go through one tree while it is in the CPU's cache
PLAIN_THRESHOLD = 0.5


@dataclass(frozen=True)
class Member:
    """One fit of a forest, booster or regression: the sum of an intercept, a linear term and a leaf of each tree."""

    nodes: NDArray[Any] = field(default_factory=lambda: np.empty(0, NODE))  # tree after tree, each from its root
    coefficients: Floats = field(default_factory=lambda: np.empty(0))  # (n_features,), or empty
    intercept: float = 0
    is_vote_share: bool = False  # whether the sum is a forest's share of votes, and not log odds

    def probability(self, features: Matrix) -> Floats:
        """What the library gives."""
        total = self._total(features)
        return total.clip(0, 1) if self.is_vote_share else expit(total)

    def log_odds(self, features: Matrix) -> Floats:
        total = self._total(features)
        return logit(MIN_VOTE_SHARE + (1 - 2 * MIN_VOTE_SHARE) * total) if self.is_vote_share else total

    def _total(self, features: Matrix) -> Floats:
        roots = np.flatnonzero(np.diff(self.nodes["tree"], prepend=-1))
        return self.intercept + _sum_terms(np.ascontiguousarray(features), self.coefficients, self.nodes, roots)


@dataclass(frozen=True)
class Model:
    """The mean of its members' probabilities."""

    ensemble: str
    members: list[Member]
    calibration: Calibration | None = None
    threshold: float = PLAIN_THRESHOLD  # unless the options give one

    def probability(self, features: Matrix) -> Floats:
        each = [
            self.calibration.probability(member.log_odds(features))
            if self.calibration
            else member.probability(features)
            for member in self.members
        ]
        mean: Floats = np.mean(each, axis=0)
        return mean


@kernel()
def _sum_terms(features: Matrix, coefficients: Floats, nodes: NDArray[Any], roots: Integers) -> Floats:
    total = np.zeros(len(features))
    for start in range(0, len(features), BLOCK_ROWS):
        rows = range(start, min(start + BLOCK_ROWS, len(features)))
        for row in rows:
            for feature, coefficient in enumerate(coefficients):
                total[row] += coefficient * features[row, feature]
        for root in roots:
            for row in rows:
                node = nodes[root]
                while node.feature != LEAF:
                    node = nodes[root + (node.left if features[row, node.feature] <= node.threshold else node.right)]
                total[row] += node.value
    return total
