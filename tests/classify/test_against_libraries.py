"""A model that is only data predicts what the library's own object does."""

import numpy as np
import pytest
from imblearn.ensemble import BalancedRandomForestClassifier
from scipy.special import expit
from sklearn.calibration import _sigmoid_calibration
from sklearn.ensemble import (
    AdaBoostClassifier,
    ExtraTreesClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight
from threadpoolctl import threadpool_limits

from warehouse.mining.classify import convert
from warehouse.mining.classify.boosting import Smote, adaboost, easy_ensemble
from warehouse.mining.classify.calibration import Calibration, best_f1_threshold


def examples(seed, count=300):
    """In half of the columns many values tie, and a split between 0 and 1 meets new values of exactly a half."""
    random = np.random.default_rng(seed)
    features = np.hstack([random.normal(size=(count, 2)), random.integers(3, size=(count, 2))]).astype(np.float32)
    classes = (features.sum(axis=1) + random.normal(size=count) > 4).astype(np.int8)
    new = np.hstack([random.normal(size=(5_000, 2)) * 2, random.integers(6, size=(5_000, 2)) / 2]).astype(np.float32)
    return features, classes, np.vstack([features, new])


def votes(booster, features):
    return booster.decision_function(features) * booster.estimator_weights_.sum() / 2


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("library", "copy"),
    [
        (LogisticRegression(), convert.from_regression),
        (HistGradientBoostingClassifier(max_iter=8), convert.from_gradient_boosting),
        (RandomForestClassifier(5, random_state=0), convert.from_forest),
        (ExtraTreesClassifier(5, min_samples_leaf=2, max_leaf_nodes=20, random_state=0), convert.from_forest),
        (BalancedRandomForestClassifier(5, random_state=0), convert.from_forest),
    ],
)
def test_probabilities_are_the_librarys(library, copy, seed):
    features, classes, new = examples(seed)
    with threadpool_limits(1):
        expected = library.fit(features.astype(float), classes).predict_proba(new.astype(float))[:, 1]
    assert np.allclose(copy(library).probability(new), expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_the_boosters_are_scikit_learns_adaboost(seed):
    features, classes, new = examples(seed)
    peer = AdaBoostClassifier(DecisionTreeClassifier(max_depth=2), n_estimators=8, random_state=0)
    peer.fit(features, classes, compute_sample_weight("balanced", classes))
    ours = convert.from_adaboost(adaboost(features, classes, 8, 0))
    assert np.allclose(ours.probability(new), expit(votes(peer, new)))
    assert ((ours.probability(new) > 0.5) == peer.predict(new)).all()

    smoted = adaboost(features, classes, 8, 0, smote=Smote(features[classes == 1], np.arange(4) < 2))
    assert np.allclose(convert.from_adaboost(smoted).log_odds(new), votes(smoted, new))
    bags = easy_ensemble(features, classes, 3, 4, 0)
    assert np.allclose(convert.from_adaboost(*bags).log_odds(new), np.mean([votes(each, new) for each in bags], axis=0))


def test_smote_stays_between_neighbours_and_keeps_categories():
    rare = np.array([[x, x % 2] for x in [*range(6), *range(100, 106)]], np.float32)
    drawn = Smote(rare, np.array([True, False])).draw(np.random.default_rng(0))
    assert (drawn[:, 1] == rare[:, 1]).all()
    assert (drawn[:, 0] != rare[:, 0]).all()
    assert (np.abs(drawn[:, 0] - np.repeat([2.5, 102.5], 6)) <= 2.5).all()


@pytest.mark.parametrize("seed", range(10))
def test_calibration_is_platts_and_no_threshold_has_a_much_better_f1(seed):
    random = np.random.default_rng(seed)
    true_log_odds = random.normal(-4, 2, 20_000)
    classes = (random.random(20_000) < expit(true_log_odds)).astype(np.int8)
    distorted = true_log_odds / 3 + 1
    ours, (slope, intercept) = Calibration.fit(distorted, classes), _sigmoid_calibration(distorted, classes)
    assert (ours.slope, ours.intercept) == pytest.approx((-slope, -intercept), rel=1e-3)

    probability = ours.probability(distorted)
    by_rank = classes[np.argsort(-probability)]
    best = (2 * np.cumsum(by_rank) / (np.arange(1, 20_001) + classes.sum())).max()
    assert f1_score(classes, probability >= best_f1_threshold(probability)) > best - 0.015
