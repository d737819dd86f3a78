"""Turning scores into probabilities that mean what they say."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from assay.arrays import Floats, Ints

MOST_ROWS = 5000


@dataclass(frozen=True)
class Calibration:
    """A temperature on log-probabilities (Guo et al., 2017); for two classes, a shift as well."""

    slope: float = 1.0
    shift: float = 0.0

    def __call__(self, logits: Floats) -> Floats:
        return np.asarray(softmax(self.scaled(logits), axis=1))

    def scaled(self, logits: Floats) -> Floats:
        scaled = self.slope * logits
        scaled[:, -1] += self.shift
        return scaled

    @classmethod
    def fit(cls, logits: Floats, y: Ints, weights: Floats, firmness: float) -> "Calibration":
        """`firmness` is the weight of the prior belief that no change is needed."""
        step = 1 + len(y) // MOST_ROWS
        logits, y, weights = logits[::step], y[::step], weights[::step] / weights.mean()
        rows, binary = np.arange(len(y)), logits.shape[1] == 2

        def loss(point: Floats) -> tuple[float, Floats]:
            trial = cls(float(np.exp(point[0])), float(point[1]))
            logs = log_softmax(trial.scaled(logits), axis=1)
            errors = np.exp(logs)
            errors[rows, y] -= 1
            slope = trial.slope * weights @ (errors * logits).sum(axis=1)
            gradient = np.array([slope, weights @ errors[:, -1] * binary]) + 2 * firmness * point
            return float(firmness * point @ point - weights @ logs[rows, y]), gradient

        bounds = [(-4, 4), (-10, 10)]
        found = minimize(loss, np.zeros(2), jac=True, bounds=bounds, options={"maxiter": 20}).x
        return cls(float(np.exp(found[0])), float(found[1]))


def logits_of(shares: Floats, floor: float = 1e-12) -> Floats:
    return np.asarray(np.log(shares + floor))
