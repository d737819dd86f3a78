import numpy as np
from sklearn.decomposition import PCA

from assay.algorithms import register
from assay.algorithms.base import Params, Space, Start, Whole
from assay.algorithms.density.base import DensityEstimator, single
from assay.algorithms.unlabelled import Shape
from assay.arrays import Floats
from assay.estimators.gaussians import Mixture


@register
class Gaussian(DensityEstimator):
    """One normal distribution, with the rows' mean and covariance."""

    name = "gaussian"
    library = "NumPy"
    baseline = interpretable = True

    def fit(self, x: Floats, params: Params, shape: Shape, seed: int) -> Mixture:
        return single(x.mean(axis=0), np.cov(x.T, bias=True))


@register
class Principal(DensityEstimator):
    """Probabilistic PCA: a few principal components, and equal noise in every direction."""

    name = "pca"
    interpretable = True

    def space(self, shape: Shape) -> Space:
        return {"components": Whole(1, _most(shape), log=True)}

    def starts(self, shape: Shape) -> list[Start]:
        counts = dict.fromkeys(max(1, _most(shape) // part) for part in (2, 6))
        return [Start(3 + 10 * at, {"components": count}) for at, count in enumerate(counts)]

    def cost(self, shape: Shape, params: Params) -> float:
        return 0.01 + 1e-9 * shape.rows * shape.width**2

    def fit(self, x: Floats, params: Params, shape: Shape, seed: int) -> Mixture:
        model = PCA(min(params["components"], *x.shape), random_state=seed).fit(x)
        return single(model.mean_, model.get_covariance())


def _most(shape: Shape) -> int:
    return max(1, min(shape.width - 1, shape.rows // 2))
