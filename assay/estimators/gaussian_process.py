"""A Gaussian process on a learned kernel, cut into local experts so that it grows linearly."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import softmax
from sklearn.cluster import KMeans

from assay.arrays import SINGLE, Array, Floats, Ints
from assay.estimators.lattice import Lattice, anchors, distances, squares
from assay.estimators.learned_kernel import LearnedKernel

BLOCK = 128
SAMPLE = 20_000
"""The rows that the kernel and the regions are learned from."""
EXPERT_ROWS = 700
MOST_EXACT_ROWS = 2000
OVERLAP = 2.5
"""An expert's rows over its region's."""
CURVATURE = 0.3
ITERATIONS = 20


@dataclass
class GaussianProcess:
    """The posterior mean, or for classes the posterior mode under a softmax.

    With many rows, k-means cuts the space into regions, and each is served by a process on the rows
    in and around it (Park and Apley, 2018, without the continuity).
    """

    classes: int
    ramps: int = 6
    units: int = 0
    steps: int = 50
    batch: int = 200
    local: bool = False
    seed: int = 0

    def fit(self, x: Floats, y: Array, weights: Floats | None = None) -> Self:
        random = np.random.default_rng(self.seed)
        x = x.astype(SINGLE, copy=False)
        weights = np.ones(len(x)) if weights is None else weights / weights.mean()
        target = np.eye(self.classes, dtype=SINGLE)[y] if self.classes else y[:, None]
        centre = np.average(target, axis=0, weights=weights)
        spread = float((target - centre).std()) or 1.0
        standard, shuffled = (target - centre) / spread, random.permutation(len(x))
        few = shuffled[:SAMPLE]
        self._kernel = LearnedKernel(x[few], self.ramps, self.units, random)
        sample = x[few], standard[few, self.classes == 2 :], weights[few]
        self._kernel.learn(*sample, random, steps=self.steps, batch=self.batch, local=self.local)
        self._lattice = Lattice(self._kernel.points(x))
        self._offset = np.log(centre) if self.classes else centre
        self._experts: list[tuple[Ints, Floats]] = []
        for rows in self._regions(shuffled):
            gram = self._gram(rows)
            if self.classes:
                solved = self._mode(gram, target[rows], weights[rows])
            else:
                factor = _factor(gram, self._kernel.noise / weights[rows])
                solved = spread * _solve(factor, standard[rows])
            self._experts.append((rows, solved.astype(float)))
        return self

    def predict(self, x: Floats) -> Floats:
        return self.decision_function(x)[:, 0]

    def decision_function(self, x: Floats) -> Floats:
        points = self._lattice.snap(self._kernel.points(x.astype(SINGLE, copy=False)))
        region = squares(points, anchors(self._centres)).argmin(axis=1)
        scores = np.empty((len(x), len(self._offset)))
        for at in np.unique(region):
            rows, solved = self._experts[at]
            known, inside = anchors(self._lattice[rows]), np.flatnonzero(region == at)
            for block in np.split(inside, range(BLOCK, len(inside), BLOCK)):
                scores[block] = self._kernel(distances(points[block], known)) @ solved
        return np.asarray(scores + self._offset)

    def _regions(self, shuffled: Ints) -> list[Ints]:
        """For each region, the rows that are least far outside it.

        A crowded one gets a sample in `shuffled` order, since a file may be sorted by its target.
        """
        if len(shuffled) <= MOST_EXACT_ROWS:
            self._centres = self._lattice[shuffled[:1]]
            return [np.arange(len(shuffled))]
        points = self._lattice[shuffled]
        count = math.ceil(OVERLAP * len(points) / EXPERT_ROWS)
        means = KMeans(count, n_init=1, max_iter=10, random_state=self.seed)
        means.fit(points[: min(SAMPLE, 100 * count)])
        self._centres = self._lattice.rounded(means.cluster_centers_)
        centres = anchors(self._centres)
        apart = squares(points, centres)
        gaps = distances(self._centres, centres)[apart.argmin(axis=1)]
        outside = (apart - apart.min(axis=1, keepdims=True)) / gaps
        return [shuffled[np.argpartition(far, EXPERT_ROWS)[:EXPERT_ROWS]] for far in outside.T]

    def _gram(self, rows: Ints) -> Floats:
        """Only the lower triangle is filled."""
        points, gram = self._lattice[rows], np.zeros((len(rows), len(rows)), SINGLE)
        known = anchors(points)
        for end in range(BLOCK, len(rows) + BLOCK, BLOCK):
            block = slice(end - BLOCK, end)
            gram[block, :end] = self._kernel(distances(points[block], known[:end]))
        return gram

    def _mode(self, gram: Floats, target: Floats, weights: Floats) -> Floats:
        """Newton steps with a fixed curvature (Böhning, 1992) share one factorisation."""
        # The less noise the kernel has found, the further the logits may stray from the offset.
        noise = ((self._kernel.noise + 0.02) / (4 * CURVATURE * weights))[:, None]
        factor = _factor(gram, noise[:, 0])
        logits = ahead = np.zeros(target.shape)
        for step in range(ITERATIONS):
            working = ahead + (target - softmax(ahead + self._offset, axis=1)) / CURVATURE
            solved = _solve(factor, working)
            logits, before = working - noise * solved, logits
            ahead = logits + step / (step + 3) * (logits - before)
        return solved


def _factor(gram: Floats, noise: Floats) -> Floats:
    gram[np.diag_indices(len(gram))] += noise
    return np.asarray(cho_factor(gram.T, overwrite_a=True, check_finite=False)[0])


def _solve(factor: Floats, target: Floats) -> Floats:
    return np.asarray(cho_solve((factor, False), target.astype(SINGLE), check_finite=False))
