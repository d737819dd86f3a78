"""Kernel ridge regression that learns its own distance."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from assay.arrays import Array, Floats

BLOCK = 512
SINGLE = np.float32


@dataclass
class KernelMachine:
    """A recursive feature machine (Radhakrishnan et al., 2024).

    Each round fits a Laplace kernel, then stretches the inputs along the directions in which the
    fitted function changes most. The distance is learned on the first `sample` rows.
    """

    classes: int
    bandwidth: float = 4.0
    ridge: float = 0.01
    power: float = 1.0
    diagonal: bool = False
    rounds: int = 3
    sample: int = 1500

    def fit(self, x: Floats, y: Array, weights: Floats | None = None) -> Self:
        """The rows must be in random order."""
        target = np.eye(self.classes)[y][:, self.classes == 2 :] if self.classes else y[:, None]
        self._centre = target.mean(axis=0)
        self._spread = float(target.std()) or 1.0
        target = ((target - self._centre) / self._spread).astype(SINGLE)
        x, weights = x.astype(SINGLE), np.ones(len(x)) if weights is None else weights
        self._map, part = np.eye(x.shape[1], dtype=SINGLE), slice(self.sample)
        for _ in range(self.rounds):
            self._solve(x[part], target[part], weights[part])
            self._map = self._stretch()
        self._solve(x, target, weights)
        return self

    def predict(self, x: Floats) -> Floats:
        z = x.astype(SINGLE) @ self._map
        blocks = [
            self._kernel(self._distances(z[at : at + BLOCK])) @ self._alpha
            for at in range(0, len(z), BLOCK)
        ]
        return np.asarray(self._centre + self._spread * np.concatenate(blocks))

    def decision_function(self, x: Floats) -> Floats:
        """Scaled so that, even uncalibrated, its softmax is near the fitted class shares."""
        shares = self.predict(x)
        return np.asarray(2 * shares[:, 0] - 1 if self.classes == 2 else 4 * shares)

    def _solve(self, x: Floats, target: Floats, weights: Floats) -> None:
        spread = float(np.sqrt(2 * (x @ self._map).var(axis=0).sum()))
        self._map = self._map / SINGLE(self.bandwidth * (spread or 1))
        self._rows = x @ self._map
        gram = np.empty((len(x), len(x)), SINGLE)
        for at in range(0, len(x), BLOCK):
            gram[at : at + BLOCK] = self._kernel(self._distances(self._rows[at : at + BLOCK]))
        np.fill_diagonal(gram, 1 + self.ridge / weights)
        factor = cho_factor(gram.T, overwrite_a=True, check_finite=False)
        self._alpha = cho_solve(factor, target, check_finite=False)

    def _distances(self, z: Floats) -> Floats:
        # In double precision: the square root would magnify rounding between near rows.
        wide, rows = z.astype(float), self._rows.astype(float)
        squares = wide @ (-2 * rows.T)
        squares += (rows**2).sum(axis=1)
        squares += (wide**2).sum(axis=1)[:, None]
        return np.asarray(np.sqrt(np.maximum(squares.astype(SINGLE), 0)))

    def _kernel(self, distances: Floats) -> Floats:
        return np.asarray(
            np.exp(-(distances if self.power == 1 else distances ** SINGLE(self.power)))
        )

    def _stretch(self) -> Floats:
        """The square root of the fitted function's mean gradient outer product."""
        distances = self._distances(self._rows)
        apart = distances > 1e-5
        slopes = (
            self._kernel(distances)
            * np.where(apart, distances, 1) ** SINGLE(self.power - 2)
            * apart
        )
        outer = np.zeros((len(self._map), len(self._map)))
        for alpha in self._alpha.T:
            pull = slopes @ (alpha[:, None] * self._rows) - (slopes @ alpha)[:, None] * self._rows
            gradients = (pull @ self._map.T).astype(float)
            outer += gradients.T @ gradients
        outer += np.eye(len(outer)) * (1e-3 * np.trace(outer) / len(outer) + 1e-30)
        values, axes = np.linalg.eigh(np.diag(np.diag(outer)) if self.diagonal else outer)
        return np.asarray(axes * np.sqrt(values / values.max()), SINGLE)
