"""Boosting for imbalanced classes: AdaBoost (Freund and Schapire, 1997), SMOTEBoost (Chawla et al., 2003) and
EasyEnsemble (Liu, Wu and Zhou, 2009). Features have shape (n_rows, n_features), and classes are 0 or 1.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import AdaBoostClassifier
from sklearn.neighbors import NearestNeighbors
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight

from warehouse.mining.classify.dataset import Matrix

NEIGHBOURS = 5
DEPTH = 2
PERFECT_TREE_WEIGHT = np.log(1e10)  # the weight of a tree with an error of 1e-10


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


class SmoteTree(DecisionTreeClassifier):  # type: ignore[misc]
    """SMOTEBoost's weak learner: every minority row shares its weight with a new synthetic row.

    The boosting error, and so the next round's weights, come from the real rows alone.
    """

    def __init__(self, smote: Smote, random_state: int | None = None) -> None:
        super().__init__(max_depth=DEPTH, random_state=random_state)
        self.smote = smote

    def fit(self, features: Matrix, classes: NDArray[np.int8], sample_weight: NDArray[np.float64]) -> Self:
        minority = classes == np.bincount(classes).argmin()
        synthetic = self.smote.draw(np.random.default_rng(self.random_state))
        weights = np.append(np.where(minority, sample_weight / 2, sample_weight), sample_weight[minority] / 2)
        super().fit(np.vstack([features, synthetic]), np.append(classes, classes[minority]), weights)
        del self.smote  # each round has its own copy, which prediction does not need
        return self


@dataclass
class AdaBoost(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """scikit-learn's AdaBoost on small trees, with balanced starting weights and SMOTE as choices."""

    rounds: int
    random_state: int | None = None
    balanced: bool = True
    smote_features: NDArray[np.bool_] | None = None  # for SMOTEBoost: the features that may be interpolated

    def fit(self, features: Matrix, classes: NDArray[np.int8]) -> Self:
        tree = DecisionTreeClassifier(max_depth=DEPTH)
        if self.smote_features is not None:
            tree = SmoteTree(Smote(features[classes == np.bincount(classes).argmin()], self.smote_features))
        self.model_ = model = AdaBoostClassifier(tree, n_estimators=self.rounds, random_state=self.random_state)
        self.classes_, self.feature_importances_ = np.arange(2), np.zeros(features.shape[1])
        try:
            model.fit(features, classes, compute_sample_weight("balanced", classes) if self.balanced else None)
        except ValueError as error:
            if "worse than random" not in str(error):  # which means that the features say nothing about the class
                raise
        else:
            model.estimator_weights_[model.estimator_errors_ == 0] = PERFECT_TREE_WEIGHT
            self.feature_importances_ = model.feature_importances_ * model.estimator_weights_.sum()
        return self

    def predict_proba(self, features: Matrix) -> NDArray[np.float64]:
        """The weighted vote estimates the log odds. scikit-learn averages it, which keeps probabilities near 0.5."""
        model, log_odds = self.model_, np.zeros(len(features))
        if model.estimators_:
            log_odds = model.decision_function(features) * model.estimator_weights_.sum() / 2
        return np.column_stack([expit(-log_odds), expit(log_odds)])


@dataclass
class EasyEnsemble:
    """The mean of several boosters, each fitted to all the rare rows and as many of the others.

    With imbalanced-learn's class, `classify` took 5.5 s on 11,183 rows, against 3.4 s.
    """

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
