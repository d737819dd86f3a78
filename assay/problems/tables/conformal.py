"""Prediction intervals from out-of-fold errors."""

import math
from dataclasses import dataclass

import numpy as np

from assay.arrays import Floats

LEVELS = (80, 95)
ROWS_PER_BAND = 200
MOST_BANDS = 10


@dataclass(frozen=True, eq=False)
class Conformal:
    """Mondrian conformal intervals (Boström and Johansson, 2020).

    Errors are ranked within bands of the prediction, so intervals are wide where the model errs.
    """

    edges: Floats
    reaches: Floats
    """Bands by levels."""

    @classmethod
    def fit(cls, predicted: Floats, actual: Floats) -> "Conformal":
        count = int(np.clip(len(actual) // ROWS_PER_BAND, 1, MOST_BANDS))
        cuts = np.sort(predicted)[len(actual) * np.arange(1, count) // count]
        edges = np.unique(cuts[cuts > predicted.min()])
        band, errors = np.searchsorted(edges, predicted, "right"), np.abs(actual - predicted)
        return cls(edges, np.array([_reaches(errors[band == k]) for k in range(len(edges) + 1)]))

    def __call__(self, predicted: Floats) -> Floats:
        return self.reaches[np.searchsorted(self.edges, predicted, "right")]


def _reaches(errors: Floats) -> Floats:
    ranks = [min(len(errors), math.ceil((len(errors) + 1) * level / 100)) for level in LEVELS]
    return np.take(np.sort(errors), np.subtract(ranks, 1))
