"""A Hopfield network as a classifier."""

import numpy as np

from assay.arrays import Floats, Ints
from assay.estimators.base import Classifier, Estimator, smoothed
from assay.estimators.bins import Bins
from assay.estimators.layers import k_means

MOST_SWEEPS = 20
UNITS_PER_PATTERN = 3


class HopfieldClassifier(Classifier, Estimator):
    """An associative memory of typical rows of each class (Hopfield, 1982).

    A unit says whether an input is above a quantile; the `units` that tell most of the class are
    kept. Weights follow the projection rule (Personnaz et al., 1985), since Hebb's cannot hold
    patterns that resemble one another. A row settles, and gets the class shares of the training
    rows that recall the same pattern.
    """

    def __init__(
        self, units: int = 64, patterns: int = 4, levels: int = 12, random_state: int = 0
    ) -> None:
        self.units, self.patterns, self.levels = units, patterns, levels
        self.random_state = random_state

    def recall(self, states: Floats) -> Floats:
        """Update one unit at a time, which never raises the energy, until nothing changes."""
        states, rows = states.copy(), np.arange(len(states))
        for _ in range(MOST_SWEEPS):
            moving = states[rows].T.copy()
            for unit, weights in enumerate(self.weights_):
                moving[unit, weights @ moving * moving[unit] < -1e-9] *= -1
            changed = (states[rows] != moving.T).any(axis=1)
            states[rows], rows = moving.T, rows[changed]
            if not len(rows):
                break
        return states

    def _learn(self, x: Floats, target: Floats, weights: Floats) -> None:
        self._choose_units(x, target)
        states = self._states(x)
        room = len(self.cuts_) // (UNITS_PER_PATTERN * target.shape[1])
        count = max(1, min(self.patterns, room))
        typical = [k_means(states[member > 0], count, self.random_state) for member in target.T]
        self.patterns_ = np.where(np.vstack(typical) > 0, 1.0, -1.0)
        self.weights_ = np.linalg.pinv(self.patterns_, rcond=1e-9) @ self.patterns_
        np.fill_diagonal(self.weights_, 0)
        counts = np.zeros((len(self.patterns_), target.shape[1]))
        np.add.at(counts, self._recalled(states), target)
        self.shares_ = smoothed(counts, counts.sum(axis=1, keepdims=True), target.mean(axis=0), 2)

    def _choose_units(self, x: Floats, target: Floats) -> None:
        edges = Bins(x, np.ones(len(x)), (), self.levels).edges
        edges[0] = edges[0] if len(edges[0]) else x[:1, 0]
        columns = np.repeat(np.arange(len(edges)), [len(each) for each in edges])
        above = np.vstack([(x[:, at] > cuts[:, None]) @ target for at, cuts in enumerate(edges)])
        sizes = target.sum(axis=0)
        share = above.sum(axis=1, keepdims=True) / len(x)
        spread = np.maximum(sizes * share * (1 - share), 1e-9)
        chi_square = ((above - sizes * share) ** 2 / spread).sum(axis=1)
        # Units that say nothing of the class would pull a row towards the wrong pattern.
        telling = np.count_nonzero(chi_square >= 0.05 * chi_square.max())
        kept = np.argsort(-chi_square, kind="stable")[: min(self.units, telling)][::-1]
        self.columns_, self.cuts_ = columns[kept], np.concatenate(edges)[kept]

    def _outputs(self, x: Floats) -> Floats:
        return self.shares_[self._recalled(self._states(x))]

    def _states(self, x: Floats) -> Floats:
        return np.where(x[:, self.columns_] > self.cuts_, 1.0, -1.0)

    def _recalled(self, states: Floats) -> Ints:
        """The stored pattern nearest to where each state settles."""
        return np.asarray((self.recall(states) @ self.patterns_.T).argmax(axis=1))
