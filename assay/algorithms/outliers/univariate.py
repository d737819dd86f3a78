from dataclasses import dataclass

import numpy as np

from assay.algorithms import register
from assay.algorithms.base import Params, Start
from assay.algorithms.outliers.base import Detector, Rows, Scorer
from assay.algorithms.unlabelled import Shape
from assay.arrays import Array, Floats, Ints
from assay.data.cells import MISSING
from assay.estimators.robust import centre_and_spread


@dataclass(frozen=True, eq=False)
class _LargestZ:
    centre: Floats
    spread: Floats

    def __call__(self, x: Floats) -> Floats:
        z = (x[:, : len(self.centre)] - self.centre) / self.spread
        return np.asarray(np.abs(z).max(axis=1))


@register
class ZScore(Detector):
    """The furthest that any one number lies from its median, in robust standard deviations."""

    name = "zscore"
    library = "assay"
    interpretable = True

    def declines(self, shape: Shape) -> str | None:
        return None if shape.numbers else "there is no column of numbers"

    def starts(self, shape: Shape) -> list[Start]:
        return [Start(7)]

    def fit(self, x: Array, params: Params, shape: Shape, seed: int) -> Scorer:
        return _LargestZ(*centre_and_spread(x[:, : shape.numbers]))


class _Surprise:
    """Measured against each column's entropy, since among a thousand levels every one is rare."""

    def __init__(self, codes: Ints) -> None:
        self._tables = []
        for column in codes.T:
            counts = np.bincount(column, minlength=column.max() + 2)
            surprise = -np.log((counts + 0.5) / len(column))
            surprise -= surprise[column].mean()
            surprise[MISSING] = 0
            self._tables.append(surprise)

    def __call__(self, codes: Ints) -> Floats:
        pairs = zip(self._tables, codes.T, strict=True)
        return np.asarray(np.max([table.take(at, mode="clip") for table, at in pairs], axis=0))


@register
class RareCategory(Detector):
    """How much rarer than usual a row's rarest level is."""

    name = "rare_category"
    library = "assay"
    interpretable = panel = True
    least_spread = 0.5

    def declines(self, shape: Shape) -> str | None:
        return None if shape.categories else "there is no column of categories"

    def starts(self, shape: Shape) -> list[Start]:
        return [Start(5)]

    def view(self, rows: Rows) -> Array:
        return rows.codes

    def fit(self, x: Array, params: Params, shape: Shape, seed: int) -> Scorer:
        return _Surprise(x)
