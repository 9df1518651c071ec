"""Platt scaling (Platt, 1999), and the threshold that maximizes F1 (Lipton, Elkan and Naryanaswamy, 2014)."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from warehouse.engine.arrays import Floats
from warehouse.mining.classify.dataset import Classes

MIN_SLOPE = 0.01  # per standard deviation. Above 0, so that calibration never reverses or ties the ranking.
MIN_DEVIATION = 1e-6
MIN_PROBABILITY = 1e-6  # bounds the loss of a row


@dataclass(frozen=True)
class Calibration:
    """A straight line from a model's log odds to the true log odds."""

    slope: float
    intercept: float

    @classmethod
    def fit(cls, log_odds: Floats, classes: Classes) -> "Calibration":
        """Takes held-out rows. Platt's targets stop short of 0 and 1, so a few rows never give certainty."""
        positives = int(classes.sum())
        targets = np.where(classes, (positives + 1) / (positives + 2), 1 / (len(classes) - positives + 2))
        mean, deviation = log_odds.mean(), max(log_odds.std(), MIN_DEVIATION)
        standardized = (log_odds - mean) / deviation

        def loss_and_gradient(line: Floats) -> tuple[float, Floats]:
            calibrated = line[0] * standardized + line[1]
            errors = expit(calibrated) - targets
            loss = (np.logaddexp(0, calibrated) - targets * calibrated).sum()
            return loss, np.array([(errors * standardized).sum(), errors.sum()])

        start, bounds = [MIN_SLOPE, logit(targets.mean())], [(MIN_SLOPE, None), (None, None)]
        slope, intercept = minimize(loss_and_gradient, start, jac=True, bounds=bounds).x
        return cls(slope / deviation, intercept - slope * mean / deviation)

    def probability(self, log_odds: Floats) -> Floats:
        probability: Floats = expit(self.slope * log_odds + self.intercept)
        return probability


def best_f1_threshold(probability: Floats) -> float:
    """For calibrated probabilities, it is half of the best F1 that any threshold can expect.

    Expected counts vary less than actual ones where positives are few.
    """
    true_positives = np.cumsum(np.sort(probability)[::-1])
    predicted = np.arange(1, len(probability) + 1)
    return float((true_positives / (predicted + true_positives[-1])).max())


def log_losses(probability: Floats, classes: Classes) -> Floats:
    """Minus the logarithm of the probability that each row's own class was given."""
    losses: Floats = -np.log(np.where(classes, probability, 1 - probability).clip(MIN_PROBABILITY))
    return losses
