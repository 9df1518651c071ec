"""Cross-validation: every labelled row is scored by a model that never saw it."""

from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold

from warehouse.engine.progress import Progress
from warehouse.mining.classify.ensembles import baseline, ensemble
from warehouse.mining.classify.examples import MAX_CELLS, UNLABELLED, Examples

if TYPE_CHECKING:
    from warehouse.mining.classify.classify import Classify

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Outcome:
    probability: Floats  # of the positive class, for each row
    fold: NDArray[np.int32]  # from 1; 0 for the unlabelled
    metrics: list[dict[str, Any]]  # a row per model
    importance: Floats  # for each column


def validate(examples: Examples, options: "Classify", threads: int, progress: Progress) -> Outcome:
    features, classes = examples.features, examples.classes
    labelled = np.flatnonzero(classes != UNLABELLED)
    fold = np.zeros(len(classes), np.int32)
    splitter = StratifiedKFold(options.folds, shuffle=True, random_state=options.seed)
    for number, (_, held_out) in enumerate(splitter.split(labelled, classes[labelled]), 1):
        fold[labelled[held_out]] = number

    models: dict[str, Any] = {options.ensemble: ensemble(options, examples.continuous)}
    if options.baseline:
        models["baseline"] = baseline(options)
    probability = {name: np.empty(len(classes)) for name in models}
    # The unlabelled rows are one more fold, whose model learns from all the others.
    fits = [(name, number) for name in models for number in np.unique(fold) if number or name != "baseline"]

    def fit(name: str, number: int) -> Floats:
        model = deepcopy(models[name])
        known, held_out = (fold != number) & (fold != 0), fold == number
        model.fit(features[known], classes[known])
        probability[name][held_out] = model.predict_proba(features[held_out])[:, 1]
        if name == "baseline":
            return np.zeros(len(options.columns))
        return np.bincount(examples.owners, model.feature_importances_).astype(float)

    importance = np.zeros(len(options.columns))
    at_once = min(threads, max(MAX_CELLS // features.size, 1))  # each fit copies its rows
    with ThreadPoolExecutor(at_once) as pool:
        for done, shares in enumerate(pool.map(fit, *zip(*fits, strict=True)), 1):
            importance += shares
            progress.update(f"model {done} of {len(fits)}")
    metrics = [
        {"model": name, **_metrics(classes[labelled] == 1, probability[name][labelled], options.threshold)}
        for name in models
    ]
    return Outcome(probability[options.ensemble], fold, metrics, importance / (importance.sum() or 1))


def _metrics(actual: NDArray[np.bool_], probability: Floats, threshold: float) -> dict[str, float]:
    """Precision is 0 where nothing is predicted positive."""
    rejected, alarms, missed, found = np.bincount(2 * actual + (probability >= threshold), minlength=4).tolist()
    recall = found / (found + missed)
    return {
        "pr_auc": average_precision_score(actual, probability),
        "roc_auc": roc_auc_score(actual, probability),
        "recall": recall,
        "precision": found / max(found + alarms, 1),
        "f1": 2 * found / (2 * found + alarms + missed),
        "balanced_accuracy": (recall + rejected / (rejected + alarms)) / 2,
        "prevalence": actual.mean(),
        "true_positives": found,
        "false_positives": alarms,
        "false_negatives": missed,
        "true_negatives": rejected,
    }
