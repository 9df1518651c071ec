"""The ensembles and their baselines. Each resamples inside `fit`, so nothing leaks from the test fold."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from warehouse.engine.extras import extra
from warehouse.mining.classify.boosting import AdaBoost, EasyEnsemble
from warehouse.mining.classify.options import Classify

TREES, BAGS, ROUNDS = 100, 10, 50


def ensemble(options: Classify, continuous: NDArray[np.bool_]) -> Any:
    match options.ensemble:
        case "balanced-forest":
            with extra("analytics"):
                from imblearn.ensemble import BalancedRandomForestClassifier

            return BalancedRandomForestClassifier(options.estimators or TREES, random_state=options.seed)
        case "easy-ensemble":
            return EasyEnsemble(options.estimators or BAGS, ROUNDS, options.seed)
        case "adaboost":
            return AdaBoost(options.estimators or ROUNDS, options.seed)
        case "smoteboost":
            return AdaBoost(options.estimators or ROUNDS, options.seed, smote_features=continuous)


def baseline(options: Classify) -> Any:
    """The same kind of model, without class balancing."""
    if options.ensemble == "balanced-forest":
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier(options.estimators or TREES, random_state=options.seed)
    rounds = None if options.ensemble == "easy-ensemble" else options.estimators
    return AdaBoost(rounds or ROUNDS, options.seed, balanced=False)
