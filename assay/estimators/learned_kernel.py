"""A kernel whose distance is learned from the target."""

import numpy as np
from scipy.linalg import lapack

from assay.arrays import SINGLE, Floats
from assay.estimators.adam import Adam
from assay.estimators.lattice import anchors, distances
from assay.estimators.splines import Ramps

CACHED_ROWS = 512
RAMP_SHARE = 0.4
"""A ramp's first weight in the distance, beside its input's."""
LEAST_NOISE = 3e-4
RATE = 0.18
PRIORS = {"own": 15.0, "shared": 0.7, "overall": 0.01, "units": 2.0}
"""The precision of the Gaussian prior on each kind of parameter."""
WARM_UP = 0.3
"""The share of the steps that take random rows, before the distance can tell which are near."""


class LearnedKernel:
    """1 / (1 + roughness · r + r²), at a distance r between rows that are mapped to points.

    A point has a coordinate for each input, one for each ramp between two of an input's quantiles,
    and one for each of `units` tanh units, which can follow oblique directions. Their scales
    minimise a Gaussian process's leave-one-out error (Sundararajan and Keerthi, 2001) on batches.
    """

    def __init__(self, x: Floats, ramps: int, units: int, random: np.random.Generator) -> None:
        self._inputs = inputs = x.shape[1]
        self._ramps = Ramps(x, ramps)
        # An input has a scale, and its ramps share another.
        self._group = np.r_[np.arange(inputs), inputs + self._ramps.inputs]
        shares = np.where(self._group < inputs, 1, RAMP_SHARE)
        self._base = shares / (2 * shares @ self._expand(x).var(axis=0) or 1)
        self._unit = 0.6 / (np.sqrt(units * x.var(axis=0).sum()) or 1)
        self._bias = random.normal(0, 0.5, units)
        self._sizes = [len(self._group), 2 * inputs, 3, inputs * units]
        self._params = np.r_[np.zeros(sum(self._sizes[:3])), random.normal(size=inputs * units)]
        self._unpack()

    def points(self, x: Floats) -> Floats:
        """In the precision of `x`."""
        scales, scaled = self._scales.astype(x.dtype), len(self._scales)
        points = np.empty((len(x), scaled + len(self._bias)), x.dtype)
        for at in range(0, len(x), CACHED_ROWS):
            block = slice(at, at + CACHED_ROWS)
            points[block, :scaled] = self._expand(x[block]) * scales
            # The weights are in double precision, so the order of these sums does not show.
            sums = x[block] @ self._weights + self._bias
            points[block, scaled:] = np.tanh(sums, dtype=x.dtype) / 2
        return points

    def __call__(self, distances: Floats) -> Floats:
        kernel = distances + self.roughness
        kernel *= distances
        kernel += 1
        return np.asarray(np.reciprocal(kernel, out=kernel))

    def learn(
        self,
        x: Floats,
        target: Floats,
        weights: Floats,
        random: np.random.Generator,
        *,
        steps: int,
        batch: int,
        local: bool,
    ) -> None:
        """A `local` batch is a row's nearest neighbours, which lie as close as in the final fit."""
        x, target, weights = (values.astype(SINGLE) for values in (x, target, weights))
        optimiser, batch = Adam(self._params, 0.8, 0.95), min(batch, len(x))
        prior = np.repeat(list(PRIORS.values()), self._sizes)
        warm = round(WARM_UP * steps) if local else steps
        for step in range(steps):
            if step < warm:
                rows = random.choice(len(x), batch, replace=False)
            else:
                if (step - warm) % 10 == 0:
                    points = self.points(x)
                    squares = np.einsum("ij,ij->i", points, points)
                apart = squares - points @ (2 * points[random.integers(len(x))])
                rows = np.argpartition(apart, batch - 1)[:batch]
            gradient = self._gradient(x[rows], target[rows], weights[rows]) * (len(x) / batch)
            optimiser.step(gradient + prior * self._params, RATE * min(1, 2 - 2 * step / steps))
            self._unpack()

    def _unpack(self) -> None:
        own, shared, overall, units = np.split(self._params, np.cumsum(self._sizes[:3]))
        self._scales = np.sqrt(self._base * np.exp(own + shared[self._group] + overall[0]))
        self._weights = self._unit * units.reshape(self._inputs, -1)
        self.noise = LEAST_NOISE + 0.2 * float(np.exp(overall[1]))
        self.roughness = 0.5 * float(np.exp(overall[2]))

    def _expand(self, x: Floats) -> Floats:
        return np.hstack([x, self._ramps(x)])

    def _gradient(self, x: Floats, target: Floats, weights: Floats) -> Floats:
        """Of half the number of targets, times the logarithm of the leave-one-out error."""
        raw = self.points(x)
        points = raw - raw.mean(axis=0)
        apart = distances(points, anchors(points))
        kernel = self(apart)
        pull = _loss_slopes(kernel + np.diag(self.noise / weights), target, weights)
        noise = (self.noise - LEAST_NOISE) * (pull.diagonal() / weights).sum()
        pull *= kernel
        pull *= kernel
        roughness = -self.roughness * np.vdot(pull, apart)
        pull *= 4 + 2 * self.roughness / apart
        moves = pull @ points - pull.sum(axis=1)[:, None] * points
        scaled = len(self._group)
        own = np.einsum("ij,ij->j", moves, points)[:scaled] / 2
        shared = np.bincount(self._group, own, 2 * self._inputs)
        units = x.T @ (moves[:, scaled:] * (0.5 - 2 * raw[:, scaled:] ** 2)) * self._unit
        return np.concatenate([own, shared, [own.sum(), noise, roughness], units.ravel()])


def _loss_slopes(covariance: Floats, target: Floats, weights: Floats) -> Floats:
    """The loss's derivative by each cell of `covariance`."""
    factor, failed = lapack.spotrf(covariance.T, lower=True, overwrite_a=True)
    if failed:
        # Rounding has outweighed the noise, so this asks for more of it.
        return -np.eye(len(covariance), dtype=SINGLE)
    root = lapack.strtri(factor, lower=True, overwrite_c=True)[0]
    precision = root.T @ root
    solved, diagonal = precision @ target, precision.diagonal()[:, None]
    errors = solved / diagonal
    counted = errors * weights[:, None]
    counted /= (counted * errors).mean() + 1e-4
    cross = precision @ (counted / diagonal) @ solved.T
    spread = precision * np.sqrt((counted * errors / diagonal).sum(axis=1))
    return np.asarray(spread @ spread.T - (cross + cross.T) / 2)
