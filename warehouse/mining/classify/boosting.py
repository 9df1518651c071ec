"""AdaBoost on small trees, with balanced starting weights and SMOTE as choices."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.neighbors import NearestNeighbors
from sklearn.tree import DecisionTreeClassifier

from warehouse.mining.classify.dataset import Matrix

NEIGHBOURS = 5
DEPTH = 2


class Smote:
    """SMOTE (Chawla et al., 2002): interpolates between minority rows and their nearest minority neighbours."""

    def __init__(self, minority: Matrix, continuous: NDArray[np.bool_]) -> None:
        self.minority, self.continuous = minority, continuous
        self.neighbours = np.zeros((1, 1), int)
        if len(minority) > 1:
            search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(minority) - 1)).fit(minority.astype(float))
            self.neighbours = search.kneighbors(return_distance=False)

    def draw(self, random: np.random.Generator) -> Matrix:
        """One synthetic row for each minority row, with the same categorical features."""
        count, choices = self.neighbours.shape
        others = self.minority[self.neighbours[np.arange(count), random.integers(choices, size=count)]]
        drawn: Matrix = self.minority + random.random((count, 1), np.float32) * self.continuous * (
            others - self.minority
        )
        return drawn


@dataclass
class AdaBoost:
    """With `continuous`, this is SMOTEBoost: each round, every rare row shares its weight with a new one.

    The new rows shape that round's tree alone. Its error, and so the next weights, come from real rows.
    """

    rounds: int
    seed: int
    balanced: bool = True
    continuous: NDArray[np.bool_] | None = None

    def fit(self, features: Matrix, classes: NDArray[np.int8]) -> Self:
        random, counts = np.random.default_rng(self.seed), np.bincount(classes)
        weights = 1 / counts[classes] if self.balanced else np.ones(len(classes))
        minority = classes == counts.argmin()
        smote = None if self.continuous is None else Smote(features[minority], self.continuous)
        self.votes: list[tuple[float, Any]] = []
        for _ in range(self.rounds):
            weights /= weights.sum()
            tree = DecisionTreeClassifier(max_depth=DEPTH, random_state=int(random.integers(2**32)))
            if smote:
                shares = np.concatenate([np.where(minority, weights / 2, weights), weights[minority] / 2])
                tree.fit(np.vstack([features, smote.draw(random)]), np.append(classes, classes[minority]), shares)
            else:
                tree.fit(features, classes, weights)
            wrong = tree.predict(features, check_input=False) != classes
            error = max(weights[wrong].sum(), 1e-10)
            if error < 0.5:
                self.votes.append((np.log((1 - error) / error), tree))
                weights[wrong] *= (1 - error) / error
            if not wrong.any():
                break
        weighted = (vote * tree.feature_importances_ for vote, tree in self.votes)
        self.feature_importances_ = sum(weighted, np.zeros(features.shape[1]))
        return self

    def predict_proba(self, features: Matrix) -> NDArray[np.float64]:
        """AdaBoost's weighted vote estimates the log odds."""
        votes = (vote * (2.0 * tree.predict(features, check_input=False) - 1) for vote, tree in self.votes)
        positive = expit(sum(votes, np.zeros(len(features))))
        return np.column_stack([1 - positive, positive])


@dataclass
class EasyEnsemble:
    """The mean of several boosters, each fitted to all the rare rows and as many of the others."""

    bags: int
    rounds: int
    seed: int

    def fit(self, features: Matrix, classes: NDArray[np.int8]) -> Self:
        random = np.random.default_rng(self.seed)
        minority, majority = sorted((np.flatnonzero(classes == each) for each in (1, 0)), key=len)
        self.boosters = []
        for _ in range(self.bags):
            bag = np.append(minority, random.choice(majority, len(minority), replace=False))
            self.boosters.append(AdaBoost(self.rounds, int(random.integers(2**32))).fit(features[bag], classes[bag]))
        self.feature_importances_ = sum(each.feature_importances_ for each in self.boosters)
        return self

    def predict_proba(self, features: Matrix) -> NDArray[np.float64]:
        mean: NDArray[np.float64] = np.mean([each.predict_proba(features) for each in self.boosters], axis=0)
        return mean
