"""Stratified k-fold cross-validation, which gives every labelled row an out-of-fold prediction."""

import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold

from warehouse.engine.arrays import Floats
from warehouse.engine.progress import Progress
from warehouse.mining.classify.dataset import MAX_CELLS, UNLABELLED, Dataset
from warehouse.mining.classify.ensembles import baseline, ensemble
from warehouse.mining.classify.options import Classify


@dataclass(frozen=True)
class Validation:
    probability: Floats  # (n_rows,): of the positive class
    fold: NDArray[np.int32]  # (n_rows,): from 1, or 0 for an unlabelled row
    metrics: list[dict[str, Any]]  # a row per model
    importance: Floats  # (n_columns,): sums to 1


def cross_validate(dataset: Dataset, options: Classify, threads: int, progress: Progress) -> Validation:
    features, classes = dataset.features, dataset.classes
    labelled = np.flatnonzero(classes != UNLABELLED)
    fold = np.zeros(len(classes), np.int32)
    splitter = StratifiedKFold(options.folds, shuffle=True, random_state=options.seed)
    for number, (_, held_out) in enumerate(splitter.split(labelled, classes[labelled]), 1):
        fold[labelled[held_out]] = number

    models: dict[str, Any] = {options.ensemble: ensemble(options, dataset.continuous)}
    if options.baseline:
        models["baseline"] = baseline(options)
    probability = {name: np.empty(len(classes)) for name in models}
    # The unlabelled rows are one more fold, whose model learns from all the others.
    fits = [(name, number) for name in models for number in np.unique(fold) if number or name != "baseline"]

    def fit(name: str, number: int) -> Floats:
        model = deepcopy(models[name])
        train, held_out = (fold != number) & (fold != 0), fold == number
        model.fit(features[train], classes[train])
        probability[name][held_out] = model.predict_proba(features[held_out])[:, 1]
        if name == "baseline":
            return np.zeros(len(options.columns))
        return np.bincount(dataset.source_column, model.feature_importances_).astype(float)

    importance = np.zeros(len(options.columns))
    workers = min(threads, max(MAX_CELLS // features.size, 1))  # each fit copies its rows
    with _thread_safe_warnings(), ThreadPoolExecutor(workers) as pool:
        for done, shares in enumerate(pool.map(fit, *zip(*fits, strict=True)), 1):
            importance += shares
            progress.update(f"model {done} of {len(fits)}")
    metrics = [
        {"model": name, **_metrics(classes[labelled] == 1, probability[name][labelled], options.threshold)}
        for name in models
    ]
    return Validation(probability[options.ensemble], fold, metrics, importance / (importance.sum() or 1))


@contextmanager
def _thread_safe_warnings() -> Iterator[None]:
    """scikit-learn's ensembles reset the global warning filters while they fit, which is a race between threads.

    This restores the filters, and drops the false warning that an ensemble gives when it finds them empty.
    """
    with warnings.catch_warnings(record=True) as caught:
        yield
    for each in caught:
        if "sklearn.utils.parallel" not in str(each.message):
            warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)


def _metrics(actual: NDArray[np.bool_], probability: Floats, threshold: float) -> dict[str, float]:
    """Precision is 0 where nothing is predicted positive."""
    tn, fp, fn, tp = np.bincount(2 * actual + (probability >= threshold), minlength=4).tolist()
    recall = tp / (tp + fn)
    return {
        "pr_auc": average_precision_score(actual, probability),
        "roc_auc": roc_auc_score(actual, probability),
        "recall": recall,
        "precision": tp / max(tp + fp, 1),
        "f1": 2 * tp / (2 * tp + fp + fn),
        "balanced_accuracy": (recall + tn / (tn + fp)) / 2,
        "prevalence": actual.mean(),
        "true_positives": tp,
        "false_positives": fp,
        "false_negatives": fn,
        "true_negatives": tn,
    }
