"""Permutation importance (Breiman, 2001) on held-out rows: how much the log loss rises when a column is shuffled."""

from functools import partial
from statistics import NormalDist

import numpy as np
import pyarrow as pa

from warehouse.engine.arrays import Floats, Integers, to_table
from warehouse.engine.compiled import in_parallel
from warehouse.mining.classify.calibration import log_losses
from warehouse.mining.classify.dataset import Dataset
from warehouse.mining.classify.encoding import Encoding
from warehouse.mining.classify.folds import groups, sample
from warehouse.mining.classify.model import Model
from warehouse.mining.classify.options import Classify

ROWS_PER_FOLD = 2_000  # a larger fold is sampled, and a smaller one shuffled several times
MAX_SHUFFLES = 5
SIGNIFICANCE = 0.01  # over all the columns together


def importance(
    dataset: Dataset, encodings: list[Encoding], folds: list[tuple[Model, Integers]], options: Classify, threads: int
) -> pa.Table:
    """`importance` shares out the rises that are too large to be chance."""
    rows, weights, rises = (
        np.concatenate(parts)
        for parts in zip(*in_parallel(partial(_rises, dataset, encodings, options.seed), folds, threads), strict=True)
    )
    shares = weights / weights.sum()
    mean = (rises * shares[:, None]).sum(axis=0)
    group = groups(dataset, rows, options)  # the rows of one are not independent
    error = np.array([np.sqrt(np.square(np.bincount(group, shares * each)).sum()) for each in (rises - mean).T])
    significant = np.where(mean > NormalDist().inv_cdf(1 - SIGNIFICANCE / len(encodings)) * error, mean, 0)
    return to_table(
        {
            "column_name": [each.column for each in encodings],
            "importance": significant / (significant.sum() or 1),
            "log_loss_increase": mean,
            "standard_error": error,
        }
    )


def _rises(
    dataset: Dataset, encodings: list[Encoding], seed: int, fold: tuple[Model, Integers]
) -> tuple[Integers, Floats, Floats]:
    """A sample of the fold's rows, their weights, and the rise in each one's loss: (n_rows, n_columns)."""
    model, held_out = fold
    rows, weights = sample(dataset, held_out, ROWS_PER_FOLD, seed)
    shuffles, random = min(ROWS_PER_FOLD // len(rows), MAX_SHUFFLES), np.random.default_rng(seed)
    repeated = np.tile(rows, shuffles)
    donors = dataset.features[random.choice(held_out, len(repeated))]
    features, classes = dataset.features[repeated], dataset.classes[repeated]
    before = log_losses(model.probability(features), classes)
    rises, end = [], 0
    for encoding in encodings:
        block = slice(end, end := end + len(encoding.continuous))
        original = features[:, block].copy()
        features[:, block] = donors[:, block]
        rise = log_losses(model.probability(features), classes) - before
        features[:, block] = original
        rises.append(rise.reshape(shuffles, -1).mean(axis=0))
    return rows, weights, np.column_stack(rises)
