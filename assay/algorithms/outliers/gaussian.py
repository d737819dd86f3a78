from dataclasses import dataclass

import numpy as np
from sklearn.mixture import GaussianMixture

from assay.algorithms import register
from assay.algorithms.base import Params, Real, Space, Start, Whole
from assay.algorithms.outliers.base import Detector, Scorer
from assay.algorithms.unlabelled import Shape
from assay.arrays import Array, Floats
from assay.estimators.robust import RIDGE, Ellipsoid, trimmed

WIDEST_MIXTURE = 500
ROWS_PER_DIMENSION = 10


@register
class Mahalanobis(Detector):
    """Distance from the mean, allowing for correlations, both found without the outliers."""

    name = "mahalanobis"
    library = "assay"
    interpretable = True

    def space(self, shape: Shape) -> Space:
        return {"trim": Real(0, 0.4)}

    def starts(self, shape: Shape) -> list[Start]:
        return [Start(8, {"trim": 0.25})]

    def cost(self, shape: Shape, params: Params) -> float:
        return 0.01 + 2e-9 * shape.rows * shape.width**2

    def fit(self, x: Array, params: Params, shape: Shape, seed: int) -> Scorer:
        return trimmed(Ellipsoid, x, params["trim"], rounds=4)


@dataclass(frozen=True, eq=False)
class _Unlikelihood:
    """Low likelihood, turned so that it grows like a distance, as the other scores do."""

    model: GaussianMixture

    def __call__(self, x: Floats) -> Floats:
        roots = np.diagonal(self.model.precisions_cholesky_, axis1=1, axis2=2)
        peaks = self.model.weights_ @ np.log(roots).sum(axis=1) - x.shape[1] * np.log(2 * np.pi) / 2
        drop = peaks - self.model.score_samples(x)
        return np.asarray(drop / (1 + drop**2) ** 0.25)


@register
class Mixture(Detector):
    """Low likelihood under a Gaussian mixture that was fitted without the outliers."""

    name = "mixture"
    panel = True

    def declines(self, shape: Shape) -> str | None:
        too_wide = shape.width > WIDEST_MIXTURE
        return f"it takes at most {WIDEST_MIXTURE} dimensions" if too_wide else None

    def space(self, shape: Shape) -> Space:
        return {"components": Whole(1, 10), "trim": Real(0, 0.4)}

    def starts(self, shape: Shape) -> list[Start]:
        return [Start(4, {"components": 4, "trim": 0.1})]

    def cost(self, shape: Shape, params: Params) -> float:
        return float(0.05 + 1e-8 * shape.rows * params["components"] * (30 + shape.width) ** 2)

    def fit(self, x: Array, params: Params, shape: Shape, seed: int) -> Scorer:
        count = min(params["components"], max(1, len(x) // (ROWS_PER_DIMENSION * x.shape[1])))
        model = GaussianMixture(
            count, reg_covar=2 * RIDGE, max_iter=8, warm_start=True, random_state=seed
        )
        return trimmed(lambda kept: _Unlikelihood(model.fit(kept)), x, params["trim"], rounds=3)
