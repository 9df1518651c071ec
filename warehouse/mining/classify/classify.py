"""The `classify` method."""

from warehouse.engine.extras import extra
from warehouse.mining.classify.options import Classify
from warehouse.mining.method import Job, Result


def classify(job: Job, options: Classify) -> Result:
    """Predict a label, even a rare one, with calibrated probabilities from the model that cross-validates best.

    Labelled rows get out-of-fold predictions, and unlabelled ones those of a model of all the labelled.
    Side results: metrics, confusion, importance, candidates, scored (the new rows, likeliest first).
    """
    with extra("analytics"):
        from warehouse.mining.classify.classifier import Classifier

    return Classifier(job, options).result()
