"""Fits each kind of model. Any resampling happens here, so nothing leaks from a test fold."""

from dataclasses import dataclass
from math import ceil

from imblearn.ensemble import BalancedRandomForestClassifier
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from warehouse.engine.arrays import Flags
from warehouse.mining.classify import convert
from warehouse.mining.classify.boosting import Smote, adaboost, easy_ensemble
from warehouse.mining.classify.dataset import Classes
from warehouse.mining.classify.encoding import Matrix
from warehouse.mining.classify.folds import is_rarer_class
from warehouse.mining.classify.model import Member
from warehouse.mining.classify.options import ADABOOST_FAMILY, Classify, Ensemble

TREES, BAGS, ADABOOST_ROUNDS, GRADIENT_ROUNDS = 100, 10, 50, 100
MAX_ROWS_PER_TREE = 50_000  # in a forest
FOREST = {"criterion": "entropy", "min_samples_leaf": 2, "max_leaf_nodes": 1_024}
GRADIENT_BOOSTING = {"max_leaf_nodes": 16, "min_samples_leaf": 10, "l2_regularization": 1.0, "max_features": 0.7}


@dataclass(frozen=True)
class Learner:
    options: Classify
    continuous: Flags  # (n_features,): those that SMOTE may interpolate

    def fit(self, ensemble: Ensemble, features: Matrix, classes: Classes, seed: int, members: int = 1) -> Member:
        """One of a model's `members`. A forest or a set of bags is a mean too, so they share its trees or bags out."""
        size = self.options.estimators
        trees, rounds = ceil((size or TREES) / members), size or ADABOOST_ROUNDS
        limit = _row_limit(len(classes))
        match ensemble:
            case "logistic":
                regression = LogisticRegression(tol=1e-6, max_iter=2_000)
                return convert.from_regression(regression.fit(features.astype(float), classes))
            case "gradient-boosting":
                booster = HistGradientBoostingClassifier(
                    max_iter=size or GRADIENT_ROUNDS, early_stopping=False, random_state=seed, **GRADIENT_BOOSTING
                )
                return convert.from_gradient_boosting(booster.fit(features, classes))
            case "extra-trees":
                forest = ExtraTreesClassifier(trees, max_features=0.5, random_state=seed, **FOREST, **limit)
                return convert.from_forest(forest.fit(features, classes))
            case "random-forest":
                forest = RandomForestClassifier(trees, random_state=seed, **FOREST, **limit)
                return convert.from_forest(forest.fit(features, classes))
            case "balanced-forest":
                limit = _row_limit(2 * int(is_rarer_class(classes).sum()))
                forest = BalancedRandomForestClassifier(trees, random_state=seed, **limit)
                return convert.from_forest(forest.fit(features, classes))
            case "easy-ensemble":
                bags, rounds = (BAGS, rounds) if self.options.ensemble == "auto" else (size or BAGS, ADABOOST_ROUNDS)
                return convert.from_adaboost(*easy_ensemble(features, classes, ceil(bags / members), rounds, seed))
            case "adaboost":
                return convert.from_adaboost(adaboost(features, classes, rounds, seed))
            case "smoteboost":
                smote = Smote(features[is_rarer_class(classes)], self.continuous)
                return convert.from_adaboost(adaboost(features, classes, rounds, seed, smote=smote))

    def fit_baseline(self, features: Matrix, classes: Classes) -> Member:
        """scikit-learn's random forest as it comes, or for the variants of AdaBoost, plain AdaBoost."""
        ensemble, size, seed = self.options.ensemble, self.options.estimators, self.options.seed
        if ensemble in ADABOOST_FAMILY:
            rounds = size if size and ensemble != "easy-ensemble" else ADABOOST_ROUNDS
            return convert.from_adaboost(adaboost(features, classes, rounds, seed, balanced=False))
        forest = RandomForestClassifier(size or TREES, random_state=seed, **_row_limit(len(classes)))
        return convert.from_forest(forest.fit(features, classes))


def _row_limit(rows: int) -> dict[str, object]:
    return {"bootstrap": True, "max_samples": MAX_ROWS_PER_TREE} if rows > MAX_ROWS_PER_TREE else {}
