"""Splits rows into folds: at random, by group or by time. Each fold gets its share of the rarer class."""

from dataclasses import dataclass

import numpy as np

from warehouse.engine.arrays import Flags, Floats, Integers
from warehouse.errors import DataError, counted
from warehouse.mining.classify.dataset import Classes, Dataset
from warehouse.mining.classify.options import Classify

MIN_ROWS_TO_CALIBRATE = 2  # of each class: one to fit to, and one to hold out


@dataclass(frozen=True)
class Split:
    """Both are indices of rows of the dataset."""

    train: Integers
    test: Integers


def outer_splits(dataset: Dataset, rows: Integers, options: Classify) -> list[Split]:
    """The folds that measure the model. By time, each is tested on what came before, so the first period is in none."""
    is_rare = is_rarer_class(dataset.classes[rows])
    if options.fold_time:
        times = dataset.fold_keys[rows]
        if missing := int((times < 0).sum()):
            raise DataError(
                f"column {options.fold_time}: it is NULL in {counted(missing, 'labelled row')}. "
                "Leave such rows out with where."
            )
        period = _periods(times, is_rare, options.folds + 1, MIN_ROWS_TO_CALIBRATE)
        if not has_both_classes(is_rare[period == 0]) or not has_both_classes(is_rare[period > 0]):
            raise DataError(
                f"column {options.fold_time}: both classes must occur in the first period, to learn from, "
                "and after it, to test on. Label rows of more periods, or leave fold_time out."
            )
        return [Split(rows[period < each], rows[period == each]) for each in range(1, period.max() + 1)]
    group = groups(dataset, rows, options)
    if (count := min(len(np.unique(group[each])) for each in (is_rare, ~is_rare))) < options.folds:
        raise DataError(
            f"column {options.fold_group}: one of the classes occurs in {counted(count, 'group')}, "
            f"too few for {options.folds} folds. Lower folds, or label more groups."
        )
    return _each_held_out(rows, _dealt(group, is_rare, options.folds, options.seed))


def inner_splits(dataset: Dataset, rows: Integers, count: int, options: Classify) -> list[Split]:
    """The folds within some training rows, which choose and calibrate a model.

    By time they are periods too, but each is predicted from all the others, so that the model learns from the latest.
    """
    is_rare = is_rarer_class(dataset.classes[rows])
    if options.fold_time:  # the training rows may all have one time, so ties are broken
        tie_breaks = np.random.default_rng(options.seed).random(len(rows))
        fold = _periods(dataset.fold_keys[rows] + tie_breaks, is_rare, count, 1)
    else:
        fold = _dealt(groups(dataset, rows, options), is_rare, count, options.seed)
    splits = _each_held_out(rows, fold)
    if not all(has_both_classes(dataset.classes[each.train]) for each in splits):
        raise DataError(
            f"column {options.target}: a fold has too few of one class to hold any out, as choosing and calibrating "
            "a model needs. Label more rows, or name an ensemble and set calibrate to false."
        )
    return splits


def groups(dataset: Dataset, rows: Integers, options: Classify) -> Integers:
    """Each row's group, numbered from 0. A row that has none is a group of its own."""
    keys = dataset.fold_keys[rows] if options.fold_group else np.full(len(rows), -1)
    return np.unique(np.where(keys < 0, -1 - np.arange(len(rows)), keys), return_inverse=True)[1]


def sample(dataset: Dataset, rows: Integers, size: int, seed: int) -> tuple[Integers, Floats]:
    """At most `size` of the rows, and how many rows each stands for. The rarer class gets up to half of the places."""
    random, is_rare = np.random.default_rng(seed), is_rarer_class(dataset.classes[rows])
    rare_places = min(int(is_rare.sum()), size // 2)
    weights = np.zeros(len(rows))
    for is_member, places in ((is_rare, rare_places), (~is_rare, size - rare_places)):
        chosen = random.permutation(np.flatnonzero(is_member))[:places]
        weights[chosen] = is_member.sum() / max(len(chosen), 1)
    return rows[weights > 0], weights[weights > 0]


def is_rarer_class(classes: Classes) -> Flags:
    is_rare: Flags = classes == int(classes.mean() <= 0.5)
    return is_rare


def has_both_classes(classes: Classes | Flags) -> bool:
    return bool(classes.any() and not classes.all())


def _dealt(group: Integers, is_rare: Flags, count: int, seed: int) -> Integers:
    """Deals out the groups in turn, those with the most rare rows first. For single rows, it is stratified k-fold."""
    rare_rows = np.bincount(group, is_rare)
    order = np.lexsort((np.random.default_rng(seed).random(len(rare_rows)), -rare_rows))
    return (np.argsort(order) % count)[group]


def _periods(times: Integers | Floats, is_rare: Flags, count: int, min_rare_in_first: int) -> Integers:
    """Numbers periods that hold about equally many rare rows. Equal times stay together, which may make them fewer."""
    rare_times = np.sort(times[is_rare])
    ends = np.ceil(np.arange(1, count) * len(rare_times) / count).astype(int).clip(min_rare_in_first)
    last_times = np.unique(rare_times[ends - 1])
    return np.searchsorted(last_times[last_times < rare_times[-1]], times)


def _each_held_out(rows: Integers, fold: Integers) -> list[Split]:
    return [Split(rows[fold != each], rows[fold == each]) for each in np.unique(fold)]
