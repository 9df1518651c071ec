"""Chooses, fits and calibrates one model, from its training rows alone.

The candidates race by successive halving (Jamieson and Talwalkar, 2016): after each inner fold, the worse half drops
out. The winner's fits become the model's members, since they are what the calibration measured. A new fit to all the
rows would score on another scale.
"""

from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from math import ceil
from threading import Event

import numpy as np

from warehouse.engine.arrays import Integers
from warehouse.mining.classify.calibration import Calibration, best_f1_threshold, log_losses
from warehouse.mining.classify.dataset import Dataset
from warehouse.mining.classify.ensembles import Learner
from warehouse.mining.classify.folds import Split, inner_splits, is_rarer_class, sample
from warehouse.mining.classify.model import Member, Model
from warehouse.mining.classify.options import ADABOOST_FAMILY, CANDIDATES, Ensemble

INNER_FOLDS = 3
SAMPLE_PER_RARE_ROW = 10
FEW_ROWS = 3_000  # up to here, a fit's time hardly depends on its rows
MANY_ROWS = 20_000  # the largest sample. On more, AdaBoost is no candidate: it sorts the rows anew for each split.

Standing = tuple[int, str, float]  # a round of the race, a candidate, and its log loss so far


class CrossFit:
    """A candidate's fits to the inner folds so far, and what they make of the rows that each held out."""

    def __init__(self, ensemble: Ensemble) -> None:
        self.ensemble = ensemble
        self.members: list[Member] = []
        self.log_odds, self.classes = np.empty(0), np.empty(0, np.int8)

    def add(self, member: Member, dataset: Dataset, held_out: Integers) -> None:
        self.members.append(member)
        self.log_odds = np.append(self.log_odds, member.log_odds(dataset.features[held_out]))
        self.classes = np.append(self.classes, dataset.classes[held_out])

    def log_loss(self) -> float:
        """After calibration. Where positives are few, it tells candidates apart more steadily than PR-AUC does."""
        probability = Calibration.fit(self.log_odds, self.classes).probability(self.log_odds)
        return float(log_losses(probability, self.classes).mean())

    def model(self) -> Model:
        calibration = Calibration.fit(self.log_odds, self.classes)
        return Model(
            self.ensemble, self.members, calibration, best_f1_threshold(calibration.probability(self.log_odds))
        )


@dataclass(frozen=True)
class Trainer:
    dataset: Dataset
    learner: Learner
    cancelled: Event = field(default_factory=Event)  # once set, the threads stop at their next fit

    def train(self, rows: Integers) -> tuple[Model, list[Standing]]:
        options, standings = self.learner.options, list[Standing]()
        if options.ensemble == "auto":
            candidates = [each for each in CANDIDATES if len(rows) <= MANY_ROWS or each not in ADABOOST_FAMILY]
            sampled = self._sample_to_choose_on(rows)
            winner, standings = self._race(candidates, sampled)
            if options.calibrate and len(sampled) == len(rows):
                return winner.model(), standings
            ensemble = winner.ensemble
        else:
            ensemble = options.ensemble
        if options.calibrate:
            fits = CrossFit(ensemble)
            for split in self._splits(rows):
                self._add_fold(fits, split)
            return fits.model(), standings
        member = self.learner.fit(ensemble, self.dataset.features[rows], self.dataset.classes[rows], options.seed)
        return Model(ensemble, [member]), standings

    def _sample_to_choose_on(self, rows: Integers) -> Integers:
        """It is the rare rows that tell candidates apart, so most of the others can be left out."""
        rare_rows = int(is_rarer_class(self.dataset.classes[rows]).sum())
        size = min(max(SAMPLE_PER_RARE_ROW * rare_rows, FEW_ROWS), MANY_ROWS)
        return sample(self.dataset, rows, size, self.learner.options.seed)[0]

    def _race(self, candidates: list[Ensemble], rows: Integers) -> tuple[CrossFit, list[Standing]]:
        remaining, standings = [CrossFit(each) for each in candidates], []
        for number, split in enumerate(self._splits(rows), 1):
            for fits in remaining:
                self._add_fold(fits, split)
            losses = {fits: fits.log_loss() for fits in remaining}
            ranked = sorted(remaining, key=lambda fits: (losses[fits], candidates.index(fits.ensemble)))
            standings += [(number, str(fits.ensemble), losses[fits]) for fits in ranked]
            remaining = ranked[: ceil(len(ranked) / 2)]
        return remaining[0], standings

    def _splits(self, rows: Integers) -> list[Split]:
        return inner_splits(self.dataset, rows, INNER_FOLDS, self.learner.options)

    def _add_fold(self, fits: CrossFit, split: Split) -> None:
        if self.cancelled.is_set():
            raise CancelledError
        seed = (self.learner.options.seed * INNER_FOLDS + len(fits.members)) % 2**32
        features, classes = self.dataset.features[split.train], self.dataset.classes[split.train]
        fits.add(self.learner.fit(fits.ensemble, features, classes, seed, INNER_FOLDS), self.dataset, split.test)
