"""Boosting for imbalanced classes: AdaBoost (Freund and Schapire, 1997), SMOTEBoost (Chawla et al., 2003) and
EasyEnsemble (Liu, Wu and Zhou, 2009). Features have shape (n_rows, n_features), and classes are 0 or 1.
"""

from typing import Self

import numpy as np
from sklearn.ensemble import AdaBoostClassifier
from sklearn.neighbors import NearestNeighbors
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight

from warehouse.engine.arrays import Flags, Floats
from warehouse.mining.classify.dataset import Classes
from warehouse.mining.classify.encoding import Matrix

NEIGHBOURS = 5
DEPTH = 2
PERFECT_TREE_WEIGHT = np.log(1e10)  # the weight of a tree with an error of 1e-10


class Smote:
    """SMOTE (Chawla et al., 2002): interpolates between minority rows and their nearest minority neighbours."""

    def __init__(self, minority: Matrix, continuous: Flags) -> None:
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


class SmoteTree(DecisionTreeClassifier):  # type: ignore[misc]
    """SMOTEBoost's weak learner: every minority row shares its weight with a new synthetic row.

    The boosting error, and so the next round's weights, come from the real rows alone.
    """

    def __init__(self, smote: Smote, random_state: int | None = None) -> None:
        super().__init__(max_depth=DEPTH, random_state=random_state)
        self.smote = smote

    def fit(self, features: Matrix, classes: Classes, sample_weight: Floats) -> Self:
        minority = classes == np.bincount(classes).argmin()
        synthetic = self.smote.draw(np.random.default_rng(self.random_state))
        weights = np.append(np.where(minority, sample_weight / 2, sample_weight), sample_weight[minority] / 2)
        super().fit(np.vstack([features, synthetic]), np.append(classes, classes[minority]), weights)
        del self.smote  # each round has its own copy, which prediction does not need
        return self


def adaboost(
    features: Matrix, classes: Classes, rounds: int, seed: int, *, balanced: bool = True, smote: Smote | None = None
) -> AdaBoostClassifier:
    """scikit-learn's AdaBoost on small trees. `balanced` starts both classes at the same weight."""
    tree = SmoteTree(smote) if smote else DecisionTreeClassifier(max_depth=DEPTH)
    booster = AdaBoostClassifier(tree, n_estimators=rounds, random_state=seed)
    try:
        booster.fit(features, classes, compute_sample_weight("balanced", classes) if balanced else None)
    except ValueError as error:
        if "worse than random" not in str(error):  # which means that the features say nothing about the class
            raise
    booster.estimator_weights_[booster.estimator_errors_ == 0] = PERFECT_TREE_WEIGHT
    return booster


def easy_ensemble(features: Matrix, classes: Classes, bags: int, rounds: int, seed: int) -> list[AdaBoostClassifier]:
    """Boosters that are each fitted to all the rare rows and as many of the others.

    imbalanced-learn's class takes half as long again.
    """
    random, boosters = np.random.default_rng(seed), []
    minority, majority = sorted((np.flatnonzero(classes == each) for each in (1, 0)), key=len)
    for _ in range(bags):
        bag = np.append(minority, random.choice(majority, len(minority), replace=False))
        boosters.append(adaboost(features[bag], classes[bag], rounds, int(random.integers(2**32))))
    return boosters
