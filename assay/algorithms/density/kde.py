import numpy as np

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Real, Space, Start
from assay.algorithms.density.base import DensityEstimator, floored
from assay.algorithms.unlabelled import Shape
from assay.arrays import Floats
from assay.estimators.gaussians import Gaussians, Mixture

MOST_KERNELS = 3000


@register
class Kernels(DensityEstimator):
    """A Gaussian kernel on each stored row, its bandwidth a multiple of Scott's rule."""

    name = "kde"
    library = "assay"

    def space(self, shape: Shape) -> Space:
        return {"bandwidth": Real(0.05, 2, log=True), "kernel": Choice(("covariance", "diagonal"))}

    def starts(self, shape: Shape) -> list[Start]:
        return [
            Start(2, {"bandwidth": 1.0, "kernel": "covariance"}),
            Start(6, {"bandwidth": 0.4, "kernel": "diagonal"}),
        ]

    def cost(self, shape: Shape, params: Params) -> float:
        return 0.01 + 1e-10 * shape.rows * shape.stored(MOST_KERNELS) * (100 + shape.width)

    def fit(self, x: Floats, params: Params, shape: Shape, seed: int) -> Mixture:
        centres = x[: shape.stored(MOST_KERNELS)]
        covariance = np.cov(x.T) if params["kernel"] == "covariance" else np.diag(x.var(axis=0))
        width = params["bandwidth"] * len(centres) ** (-1 / (x.shape[1] + 4))
        weights = np.full(len(centres), 1 / len(centres))
        return [Gaussians(weights, centres, floored(width**2 * covariance))]
