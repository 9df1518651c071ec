"""How well the held-out predictions match the labels."""

from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from warehouse.engine.arrays import Floats
from warehouse.mining.classify.dataset import Classes
from warehouse.mining.classify.model import PLAIN_THRESHOLD, Model
from warehouse.mining.classify.options import Classify
from warehouse.mining.classify.predictions import HeldOut


def measure(model: Model, held_out: HeldOut, options: Classify) -> list[dict[str, Any]]:
    """A row for the model, and one for the baseline."""
    tested = held_out.fold > 0

    def row(name: str, ensemble: str, probability: Floats, by_row: Floats | float, final: float) -> dict[str, Any]:
        if options.threshold is not None:
            by_row = final = options.threshold
        scores = _scores(held_out.actual[tested], probability[tested], by_row)
        return {"model": name, **scores, "threshold": final, "ensemble": ensemble}

    rows = [row(options.ensemble, model.ensemble, held_out.probability, held_out.threshold[tested], model.threshold)]
    if options.baseline:
        rows.append(row("baseline", "baseline", held_out.baseline, PLAIN_THRESHOLD, PLAIN_THRESHOLD))
    return rows


def _scores(actual: Classes, probability: Floats, threshold: Floats | float) -> dict[str, float]:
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
        "expected_positives": probability.sum(),
    }
