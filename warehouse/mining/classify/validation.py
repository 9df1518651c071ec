"""Nested cross-validation: each fold is predicted by a model that was chosen, fitted and calibrated without it."""

import warnings
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import sklearn
from threadpoolctl import ThreadpoolController

from warehouse.engine.arrays import Floats, Integers
from warehouse.engine.progress import Progress
from warehouse.mining.classify.dataset import MAX_CELLS, UNLABELLED
from warehouse.mining.classify.folds import Split, outer_splits
from warehouse.mining.classify.model import Model
from warehouse.mining.classify.predictions import HeldOut, fingerprints
from warehouse.mining.classify.training import Standing, Trainer


@dataclass(frozen=True)
class Validation:
    model: Model  # of all the labelled rows
    standings: list[Standing]  # of the race that chose it
    folds: list[tuple[Model, Integers]]  # each fold's model, and the rows that it held out
    held_out: HeldOut


def cross_validate(trainer: Trainer, threads: int, progress: Progress) -> Validation:
    dataset, options = trainer.dataset, trainer.learner.options
    labelled = np.flatnonzero(dataset.classes != UNLABELLED)
    splits = outer_splits(dataset, labelled, options)

    def baseline_probability(split: Split) -> Floats:
        member = trainer.learner.fit_baseline(dataset.features[split.train], dataset.classes[split.train])
        return member.probability(dataset.features[split.test])

    def train_and_predict(split: Split) -> tuple[Model, Floats]:
        model, _ = trainer.train(split.train)
        return model, model.probability(dataset.features[split.test])

    with _workers(min(threads, max(MAX_CELLS // dataset.features.size, 1))) as pool:  # each fit copies its rows
        final = pool.submit(trainer.train, labelled)
        folds = [pool.submit(train_and_predict, split) for split in splits]
        baselines = [pool.submit(baseline_probability, split) for split in splits if options.baseline]
        tasks: list[Future[Any]] = [final, *folds, *baselines]
        try:
            for done, task in enumerate(as_completed(tasks), 1):
                task.result()
                progress.update(f"model {done} of {len(tasks)}")
        finally:
            trainer.cancelled.set()

    fold = np.zeros(len(dataset.classes), np.int32)
    probability, threshold, baseline = np.full((3, len(fold)), np.nan)
    models = []
    for index, split in enumerate(splits):
        model, probability[split.test] = folds[index].result()
        fold[split.test], threshold[split.test] = index + 1, model.threshold
        baseline[split.test] = baselines[index].result() if baselines else np.nan
        models.append((model, split.test))
    columns: list[Any] = [fingerprints(dataset), dataset.classes, fold, probability, threshold, baseline]
    return Validation(*final.result(), models, HeldOut(*(each[labelled] for each in columns)))


@contextmanager
def _workers(count: int) -> Iterator[ThreadPoolExecutor]:
    """Threads in which the libraries start none of their own, so that sums do not depend on the machine."""
    libraries = ThreadpoolController()

    def prepare_thread() -> None:
        libraries.limit(limits=1, user_api="openmp")
        sklearn.set_config(assume_finite=True, skip_parameter_validation=True)

    with _thread_safe_warnings(), libraries.limit(limits=1, user_api="blas"):
        pool = ThreadPoolExecutor(count, initializer=prepare_thread)
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)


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
