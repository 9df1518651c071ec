"""Gives each row its prediction: the held-out one if the model learned from that row, and otherwise the model's own."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from warehouse.engine.arrays import Floats, to_arrow, to_table
from warehouse.mining.classify.dataset import Classes, Dataset
from warehouse.mining.classify.model import Model

Fingerprints = NDArray[np.uint64]

MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # of Fibonacci hashing


@dataclass(frozen=True)
class HeldOut:
    """What cross-validation made of each labelled row. A row that was in no fold has fold 0, and NaNs."""

    fingerprint: Fingerprints
    actual: Classes
    fold: NDArray[np.int32]
    probability: Floats
    threshold: Floats  # of the fold's model
    baseline: Floats  # the baseline's probability


def predict(dataset: Dataset, model: Model, held_out: HeldOut, given_threshold: float | None) -> pa.Table:
    """A row for each of the dataset's: row_id, is_positive, probability, fold, and is_new to the model."""
    _, seen, source = np.intersect1d(fingerprints(dataset), held_out.fingerprint, return_indices=True)
    is_new = np.ones(len(dataset.classes), bool)
    is_new[seen] = False
    fold = np.zeros(len(is_new), np.int32)
    probability, threshold = np.empty(len(is_new)), np.full(len(is_new), model.threshold)
    probability[is_new] = model.probability(dataset.features[is_new])
    probability[seen], threshold[seen] = held_out.probability[source], held_out.threshold[source]
    fold[seen] = held_out.fold[source]
    is_positive = probability >= (threshold if given_threshold is None else given_threshold)
    return to_table(
        {
            "row_id": dataset.row_ids,
            "is_positive": to_arrow(is_positive, np.isnan(probability)),
            "probability": to_arrow(probability, np.isnan(probability)),
            "fold": to_arrow(fold, fold == 0),
            "is_new": is_new,
        }
    )


def fingerprints(dataset: Dataset) -> Fingerprints:
    """A hash of each row's features and class, by which a later run knows it. Equal rows get different ones.

    DuckDB's hash will not do, as it may change with a release.
    """
    hashes = np.zeros(len(dataset.classes), np.uint64)
    for bits in (dataset.classes.view(np.uint8), *dataset.features.view(np.uint32).T):
        hashes = (hashes ^ (hashes >> 32) ^ bits) * MULTIPLIER
    order = np.argsort(hashes, kind="stable")
    earlier_copies = np.arange(len(order)) - np.searchsorted(hashes[order], hashes[order])
    hashes[order] += earlier_copies.astype(np.uint64)
    return hashes
