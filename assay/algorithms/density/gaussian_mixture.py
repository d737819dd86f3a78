import numpy as np
from sklearn.mixture import GaussianMixture

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Real, Space, Start, Whole
from assay.algorithms.density.base import FLOOR, DensityEstimator
from assay.algorithms.unlabelled import Shape
from assay.arrays import Floats
from assay.estimators.gaussians import Gaussians, Mixture

MOST_COMPONENTS = 32


@register
class Components(DensityEstimator):
    """A few Gaussians of their own sizes and shapes, fitted by EM."""

    name = "gaussian_mixture"

    def space(self, shape: Shape) -> Space:
        return {
            "components": Whole(1, _most(shape), log=True),
            "covariance": Choice(("full", "diag")),
            "ridge": Real(FLOOR, 0.3, log=True),
        }

    def starts(self, shape: Shape) -> list[Start]:
        counts = dict.fromkeys(min(count, _most(shape)) for count in (3, 2, 6, 14))
        rest = {"covariance": "full", "ridge": 1e-4}
        return [Start(1 + 3 * at, {"components": n, **rest}) for at, n in enumerate(counts)]

    def cost(self, shape: Shape, params: Params) -> float:
        each = 100 + shape.width * (10 + shape.width / 8 * (params["covariance"] == "full"))
        return float(0.02 + 2e-8 * shape.rows * params["components"] * each)

    def fit(self, x: Floats, params: Params, shape: Shape, seed: int) -> Mixture:
        model = GaussianMixture(
            min(params["components"], len(x)),
            covariance_type=params["covariance"],
            reg_covar=params["ridge"],
            max_iter=50,
            random_state=seed,
        ).fit(x)
        return [
            Gaussians(
                np.array([weight]), mean[None], np.diag(spread) if spread.ndim == 1 else spread
            )
            for weight, mean, spread in zip(
                model.weights_, model.means_, model.covariances_, strict=True
            )
        ]


def _most(shape: Shape) -> int:
    return max(2, min(MOST_COMPONENTS, shape.rows // (10 + shape.width), 2000 // shape.width))
