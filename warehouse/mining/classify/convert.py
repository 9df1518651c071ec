"""Copies what scikit-learn and imbalanced-learn have fitted into a `Member`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from warehouse.engine.arrays import Floats
from warehouse.mining.classify.model import LEAF, NODE, Member


def from_regression(regression: Any) -> Member:
    return Member(coefficients=regression.coef_[0].astype(float), intercept=float(regression.intercept_[0]))


def from_forest(forest: Any) -> Member:
    trees = [each.tree_ for each in forest.estimators_]
    return Member(
        _numbered(_decision_tree(tree, _positive_share(tree) / len(trees)) for tree in trees), is_vote_share=True
    )


def from_adaboost(*boosters: Any) -> Member:
    """A booster's weighted vote estimates the log odds. Of several boosters, it takes the mean."""
    return Member(
        _numbered(
            _decision_tree(each.tree_, np.where(_positive_share(each.tree_) > 0.5, weight, -weight) / len(boosters))
            for booster in boosters
            for each, weight in zip(booster.estimators_, booster.estimator_weights_, strict=False)  # it may stop early
        )
    )


def from_gradient_boosting(booster: Any) -> Member:
    """scikit-learn has no public way to these trees."""
    trees = (predictor.nodes for [predictor] in booster._predictors)
    nodes = _numbered(
        _tree(each["is_leaf"], each["feature_idx"], each["num_threshold"], each["left"], each["right"], each["value"])
        for each in trees
    )
    return Member(nodes, intercept=booster._baseline_prediction.item())


def _positive_share(tree: Any) -> Floats:
    share: Floats = tree.value[:, 0, 1]
    return share


def _decision_tree(tree: Any, values: Floats) -> NDArray[Any]:
    return _tree(tree.children_left < 0, tree.feature, tree.threshold, tree.children_left, tree.children_right, values)


def _tree(is_leaf: Any, feature: Any, threshold: Any, left: Any, right: Any, value: Any) -> NDArray[Any]:
    nodes = np.zeros(len(is_leaf), NODE)
    nodes["feature"] = np.where(is_leaf, LEAF, feature)
    nodes["threshold"], nodes["left"], nodes["right"], nodes["value"] = threshold, left, right, value
    return nodes


def _numbered(trees: Iterable[NDArray[Any]]) -> NDArray[Any]:
    listed = list(trees)
    nodes = np.concatenate([np.empty(0, NODE), *listed], dtype=NODE)
    nodes["tree"] = np.repeat(np.arange(len(listed)), [len(each) for each in listed])
    return nodes
