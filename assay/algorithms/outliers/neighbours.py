from dataclasses import dataclass

import numpy as np

from assay.algorithms import register
from assay.algorithms.base import Params, Real, Space, Start, Whole
from assay.algorithms.outliers.base import MOST_STORED, Detector, Scorer
from assay.algorithms.unlabelled import Shape
from assay.arrays import Array, Floats, Ints
from assay.estimators.neighbours import Neighbours


class _ByNeighbours(Detector):
    def space(self, shape: Shape) -> Space:
        return {"neighbours": Whole(2, 100, log=True)}

    def cost(self, shape: Shape, params: Params) -> float:
        return 0.02 + 2e-10 * shape.rows * shape.stored(MOST_STORED) * (40 + shape.width)

    @staticmethod
    def store(x: Floats, params: Params, shape: Shape) -> tuple[Neighbours, int]:
        """With more than half of the rows as neighbours, no row would be far from its own."""
        stored = Neighbours(x[: shape.stored(MOST_STORED)])
        return stored, min(params["neighbours"], len(stored.x) // 2)


@dataclass(frozen=True, eq=False)
class _MeanDistance:
    stored: Neighbours
    count: int

    def __call__(self, x: Floats) -> Floats:
        return np.asarray(self.stored.others(x, self.count)[0].mean(axis=1))


@register
class Nearest(_ByNeighbours):
    """The mean distance to the nearest rows."""

    name = "knn"
    least_spread = 0.05
    panel = True

    def starts(self, shape: Shape) -> list[Start]:
        return [Start(2, {"neighbours": 5})]

    def fit(self, x: Array, params: Params, shape: Shape, seed: int) -> Scorer:
        return _MeanDistance(*self.store(x, params, shape))


class _OutlierFactor:
    """Breunig et al. (2000). scikit-learn's would count a stored row as its own neighbour."""

    def __init__(self, stored: Neighbours, count: int) -> None:
        self._stored, self._count = stored, count
        distances, places = stored.others(stored.x, count)
        self._radii = distances[:, -1]
        # Among repeated rows the density would be infinite.
        self._floor = 1e-3 * (self._radii.mean() or 1)
        self._densities = 1 / self._reach(distances, places)

    def __call__(self, x: Floats) -> Floats:
        distances, places = self._stored.others(x, self._count)
        return np.asarray(self._reach(distances, places) * self._densities[places].mean(axis=1))

    def _reach(self, distances: Floats, places: Ints) -> Floats:
        reach = np.maximum(distances, self._radii[places]).mean(axis=1)
        return np.asarray(np.maximum(reach, self._floor))


@register
class LocalFactor(_ByNeighbours):
    """Local outlier factor: how much sparser a row's surroundings are than its neighbours'."""

    name = "lof"
    library = "assay"

    def starts(self, shape: Shape) -> list[Start]:
        return [Start(9, {"neighbours": 20})]

    def fit(self, x: Array, params: Params, shape: Shape, seed: int) -> Scorer:
        return _OutlierFactor(*self.store(x, params, shape))


@register
class Noise(_ByNeighbours):
    """The distance to DBSCAN's nearest core row: beyond its radius, a row is noise."""

    name = "dbscan"
    library = "assay"

    def space(self, shape: Shape) -> Space:
        return {**super().space(shape), "core_share": Real(0.5, 0.99)}

    def starts(self, shape: Shape) -> list[Start]:
        return [Start(10, {"neighbours": 20, "core_share": 0.8})]

    def fit(self, x: Array, params: Params, shape: Shape, seed: int) -> Scorer:
        stored, count = self.store(x, params, shape)
        radii = stored.others(stored.x, count)[0][:, -1]
        cores = stored.x[radii <= np.quantile(radii, params["core_share"])]
        return _MeanDistance(Neighbours(cores), 1)
