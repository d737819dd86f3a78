"""A table of the mean target in cells of binned inputs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assay.arrays import Array, Floats, Ints
from assay.estimators.base import Classifier, Counting, Regressor, smoothed
from assay.estimators.bins import Bins

LEAST_GAIN = 1e-3


@dataclass(frozen=True, eq=False)
class Level:
    """The cells that one more input makes, where they have enough rows."""

    column: int
    keys: Ints
    """Sorted: the coarser cell's place times the number of codes, plus this input's code."""
    weights: Floats
    means: Floats


class _LookupTable(Counting):
    """A decision table, its inputs chosen by leave-one-out error (Kohavi, 1995).

    A cell of fewer than `fewest` rows merges into the cell that ignores the last input. A mean
    leans on that coarser cell's by `smoothing` rows.
    """

    def __init__(
        self,
        categorical: Sequence[int] = (),
        bins: int = 5,
        inputs: int = 4,
        fewest: float = 3,
        smoothing: float = 1.0,
    ) -> None:
        self.categorical, self.bins, self.inputs = categorical, bins, inputs
        self.fewest, self.smoothing = fewest, smoothing

    def _learn(self, x: Floats, target: Floats, weights: Floats) -> None:
        self.bins_ = Bins(x, weights, self.categorical, self.bins)
        self.weight_, self.mean_ = weights.sum(), weights @ target / weights.sum()
        self.levels_: list[Level] = []
        codes, cells, means = self.bins_(x), np.zeros(len(x), int), self.mean_[None]
        own = np.minimum(weights, 1)[:, None]
        guesses = (weights @ target - own * target) / np.maximum(self.weight_ - own, 1e-9)
        free = list(range(x.shape[1]))
        while free and len(self.levels_) < self.inputs and len(cells):
            lowest, chosen = (1 - LEAST_GAIN) * _error(guesses, target, weights), None
            for column in free:
                keys = self._keys(cells, codes[:, column])
                level, refined = self._refine(column, keys, means, guesses, target, weights)
                if (error := _error(refined, target, weights)) < lowest * (1 - 1e-9):
                    lowest, chosen = error, (level, keys, refined)
            if chosen is None:
                break
            level, keys, guesses = chosen
            self.levels_.append(level)
            free.remove(level.column)
            kept = np.isin(keys, level.keys)
            cells, means = np.searchsorted(level.keys, keys[kept]), level.means
            codes, target = codes[kept], target[kept]
            weights, guesses = weights[kept], guesses[kept]

    def _refine(
        self, column: int, keys: Ints, means: Floats, guesses: Floats, target: Floats, w: Floats
    ) -> tuple[Level, Floats]:
        """The level that `keys` make, and each row's prediction from the other rows."""
        sizes: Array = np.bincount(keys, w)[:, None]
        sums: Array = np.column_stack([np.bincount(keys, w * output) for output in target.T])
        full, own = sizes >= self.fewest, np.minimum(w, 1)[:, None]
        others = smoothed(sums[keys] - own * target, sizes[keys] - own, guesses, self.smoothing)
        kept = np.flatnonzero(full)
        coarser = means[kept // (self.bins_.missing + 1)]
        finer = smoothed(sums[kept], sizes[kept], coarser, self.smoothing)
        return Level(column, kept, sizes[kept, 0], finer), np.where(full[keys], others, guesses)

    def _outputs(self, x: Floats) -> Floats:
        codes, rows, cells = self.bins_(x), np.arange(len(x)), np.zeros(len(x), int)
        outputs = np.tile(self.mean_, (len(x), 1))
        for level in self.levels_:
            keys = self._keys(cells, codes[rows, level.column])
            found = np.isin(keys, level.keys)
            rows, cells = rows[found], np.searchsorted(level.keys, keys[found])
            outputs[rows] = level.means[cells]
        return outputs

    def _keys(self, cells: Ints, codes: Ints) -> Ints:
        return cells * (self.bins_.missing + 1) + codes


class LookupClassifier(Classifier, _LookupTable):
    """The class shares in a row's cell."""


class LookupRegressor(Regressor, _LookupTable):
    """The mean in a row's cell."""


def _error(guesses: Floats, target: Floats, weights: Floats) -> float:
    return float((weights @ (guesses - target) ** 2).sum())
