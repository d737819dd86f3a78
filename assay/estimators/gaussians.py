"""Sums of Gaussians: what every density model comes to, so each has exact marginals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from assay.arrays import Floats, Ints
from assay.estimators.neighbours import squared_distances

LOG_TAU = np.log(2 * np.pi)
MOST_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Gaussians:
    """Weighted Gaussians that share a covariance."""

    weights: Floats
    means: Floats
    covariance: Floats

    def mapped(self, axes: Floats, origin: Floats) -> "Gaussians":
        """The distribution of `x @ axes.T + origin`."""
        covariance = axes @ self.covariance @ axes.T
        return Gaussians(self.weights, self.means @ axes.T + origin, covariance)

    def log_parts(self, x: Floats) -> Floats:
        """Rows by Gaussians: the log of weight times density. Gaps are integrated out."""
        gaps = np.isnan(x)
        whitened = np.where(gaps, 0, x) @ self._whitener
        parts = squared_distances(whitened, self._centres)
        parts *= -0.5
        parts += self._constants
        counts = gaps.sum(axis=1)
        for count in np.unique(counts[counts > 0]):
            rows = np.flatnonzero(counts == count)
            cells = len(rows) * count * (count + len(self.means))
            for some in np.array_split(rows, min(len(rows), 1 + cells // MOST_CELLS)):
                missing = np.nonzero(gaps[some])[1].reshape(-1, count)
                parts[some] += self._integrated(whitened[some], missing)
        return parts

    def _integrated(self, whitened: Floats, missing: Ints) -> Floats:
        """What integrating over the `missing` columns adds, found by completing the square."""
        block = self._precision[missing[:, :, None], missing[:, None, :]]
        own = np.take_along_axis(whitened @ self._whitener.T, missing, axis=1)
        slopes = own[:, :, None] - (self._whitener @ self._centres.T)[missing]
        square = np.einsum("rmj,rmj->rj", slopes, np.linalg.inv(block) @ slopes)
        volume = missing.shape[1] * LOG_TAU - np.linalg.slogdet(block)[1]
        return np.asarray((square + volume[:, None]) / 2)

    @cached_property
    def _whitener(self) -> Floats:
        return np.linalg.inv(np.linalg.cholesky(self.covariance)).T

    @cached_property
    def _precision(self) -> Floats:
        return self._whitener @ self._whitener.T

    @cached_property
    def _centres(self) -> Floats:
        return self.means @ self._whitener

    @cached_property
    def _constants(self) -> Floats:
        log_volume = len(self.covariance) * LOG_TAU / 2 - np.log(np.diag(self._whitener)).sum()
        return np.asarray(np.log(self.weights) - log_volume)


Mixture: TypeAlias = Sequence[Gaussians]


def log_parts(mixture: Mixture, x: Floats) -> Floats:
    parts = [gaussians.log_parts(x) for gaussians in mixture]
    return parts[0] if len(parts) == 1 else np.hstack(parts)


def log_sum(parts: Floats) -> Floats:
    """The log of each row's sum of exponentials. SciPy's is several times slower."""
    top = parts.max(axis=1)
    return np.asarray(top + np.log(np.exp(np.maximum(parts - top[:, None], -100)).sum(axis=1)))
