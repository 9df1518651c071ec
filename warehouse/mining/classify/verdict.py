"""Says in words whether a model is worth using. The run's notes and the report both show it."""

from collections.abc import Mapping, Sequence
from math import sqrt
from typing import Any

MIN_STANDARD_ERRORS = 2.5  # by which ROC-AUC must exceed a half


def shortcomings(metrics: Sequence[Mapping[str, Any]]) -> list[str]:
    """Takes the rows of `metrics`: the model's, and perhaps the baseline's."""
    own, *baselines = metrics
    found = [
        f"The model loses to its baseline: PR-AUC {own['pr_auc']:.3f} against {each['pr_auc']:.3f}."
        for each in baselines
        if round(own["pr_auc"], 3) < round(each["pr_auc"], 3)
    ]
    positives = own["true_positives"] + own["false_negatives"]
    negatives = own["true_negatives"] + own["false_positives"]
    standard_error = sqrt((positives + negatives + 1) / (12 * positives * negatives))  # Mann and Whitney's, by chance
    if own["roc_auc"] < 0.5 + MIN_STANDARD_ERRORS * standard_error:
        found.append("The model is not clearly better than chance. Give it other columns, or more labelled rows.")
    return found
