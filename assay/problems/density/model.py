"""The density of whole rows, in the user's units."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax

from assay.algorithms.base import Params
from assay.algorithms.density.base import DensityEstimator
from assay.algorithms.unlabelled import Shape
from assay.arrays import Array, Floats, Ints
from assay.config import Config
from assay.data.cells import FIRST_LEVEL, MISSING, Cells, Layout
from assay.estimators.gaussians import Mixture, log_parts, log_sum
from assay.problems.unlabelled.coordinates import Coordinates
from assay.problems.unlabelled.model import BatchedModel
from assay.problems.unlabelled.table import Unlabelled

BATCH_CELLS = 200_000
MOST_LEVELS = 50
PRIOR_ROWS = 2.0


class _Category:
    """A column's level probabilities under each Gaussian. The rarer levels share one of them."""

    def __init__(self, codes: Ints, levels: int) -> None:
        counts = np.bincount(codes, minlength=FIRST_LEVEL + levels) + 0.5
        counts[MISSING] = 0
        common = np.argsort(-counts, kind="stable")[: min(MOST_LEVELS, levels)]
        self.slots = np.full(len(counts), len(common))
        self.slots[common] = range(len(common))
        self.slots[MISSING] = len(common) + 1
        totals = np.bincount(self.slots, counts)
        self._prior = totals[:-1] / totals.sum()
        counts[MISSING] = totals[-1] = 1
        self._within = np.log(counts / totals[self.slots])

    def count(self, codes: Ints, shares: Floats) -> Floats:
        """Slots by Gaussians: how many of the rows each is responsible for."""
        return np.asarray((self.slots[codes] == np.arange(len(self._prior))[:, None]) @ shares)

    def learn(self, counts: Floats) -> None:
        counts = counts + PRIOR_ROWS * self._prior[:, None]
        self._table = np.log(np.vstack([counts / counts.sum(axis=0), np.ones(counts.shape[1])]))

    def log_parts(self, codes: Ints) -> Floats:
        return np.asarray(self._table[self.slots[codes]] + self._within[codes, None])


class Distribution:
    """Each Gaussian of the numbers has its own shares of the levels, which ties them together."""

    def __init__(
        self, coordinates: Coordinates, mixture: Mixture, layout: Layout, cells: Cells
    ) -> None:
        self.coordinates, self.mixture = coordinates, mixture
        self._categories = [
            _Category(codes, len(column.levels))
            for column, codes in zip(layout.categories, cells.codes.T, strict=True)
        ]
        totals: list[Floats | float] = [0.0] * len(self._categories)
        for part in self._batches(cells) if self._categories else ():
            shares = softmax(log_parts(mixture, coordinates.scaled(part)), axis=1)
            for at, category in enumerate(self._categories):
                totals[at] += category.count(part.codes[:, at], shares)
        for category, counts in zip(self._categories, totals, strict=True):
            category.learn(np.asarray(counts))

    def __call__(self, cells: Cells) -> Floats:
        """The log density of each row's known cells."""
        return np.concatenate([self._log_density(part) for part in self._batches(cells)])

    def _log_density(self, cells: Cells) -> Floats:
        x = self.coordinates.scaled(cells)
        parts = log_parts(self.mixture, x)
        for category, codes in zip(self._categories, cells.codes.T, strict=True):
            parts += category.log_parts(codes)
        return np.asarray(log_sum(parts) - ~np.isnan(x) @ np.log(self.coordinates.spread))

    def _batches(self, cells: Cells) -> Iterator[Cells]:
        size = 1 + BATCH_CELLS // sum(len(gaussians.means) for gaussians in self.mixture)
        return (cells[at : at + size] for at in range(0, len(cells), size))


@dataclass(frozen=True, eq=False)
class Fitter:
    layout: Layout
    shape: Shape
    config: Config

    def __call__(self, algorithm: DensityEstimator, params: Params, cells: Cells) -> Distribution:
        coordinates = Coordinates(self.layout, cells, self.config.standardise)
        x = coordinates.filled(cells)
        # Rounded values stand for intervals. Left as points, they would reward ever thinner spikes.
        steps = np.array([_step(values) for values in coordinates.scaled(cells).T])
        x += steps * np.random.default_rng(self.config.seed).uniform(-0.5, 0.5, x.shape)
        mixture = algorithm.fit(x, params, self.shape, self.config.seed)
        return Distribution(coordinates, mixture, self.layout, cells)


def _step(values: Floats) -> float:
    """What a column is rounded to, if its values repeat. One that never varies is given 1."""
    values = values[~np.isnan(values)]
    distinct = np.unique(values)
    if len(distinct) < 2:
        return 1.0
    return float(np.diff(distinct).min()) if len(distinct) < len(values) else 0.0


class DensityModel(BatchedModel):
    outputs = ("log_density",)

    def __init__(
        self, table: Unlabelled, distribution: Distribution, seen: Array | None = None
    ) -> None:
        super().__init__(table.layout, table.echoed)
        self.distribution = distribution
        self.seen = seen
        """Of a scored model: the keys of the rows that it learned from or was chosen on."""

    def describe(self, cells: Cells) -> pd.DataFrame:
        return pd.DataFrame({"log_density": self.distribution(cells)})
