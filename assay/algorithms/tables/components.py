from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from assay.algorithms import register
from assay.algorithms.base import Params, Space, Start, Whole
from assay.algorithms.tables.base import Shape, Training
from assay.algorithms.tables.linear import LinearLearner, least_squares_cost
from assay.estimators.base import Standard

MOST_COMPONENTS = 100


class _OnComponents(LinearLearner):
    def declines(self, shape: Shape) -> str | None:
        return "it needs two inputs to combine" if shape.width < 2 else None

    def space(self, shape: Shape) -> Space:
        return {"components": Whole(1, _most(shape), log=True)}


@register
class PrincipalComponents(_OnComponents):
    """Least squares on the leading principal components of the standardised inputs."""

    name = "pcr"

    def starts(self, shape: Shape) -> Sequence[Start]:
        count = min(_most(shape), round(0.8 * shape.width), max(1, shape.rows // 5))
        return [Start(params={"components": count})]

    def cost(self, shape: Shape, params: Params) -> float:
        return 4 * least_squares_cost(shape.rows, shape.width)

    def build(self, params: Params, data: Training) -> Any:
        axes = PCA(_within_rank(params["components"], data), random_state=data.seed)
        return make_pipeline(StandardScaler(), axes, LinearRegression())


@register
class PartialLeastSquares(_OnComponents):
    """Least squares on the directions that covary most with the target."""

    name = "pls"
    requires = ("sklearn.cross_decomposition",)

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(params={"components": min(4, _most(shape))})]

    def cost(self, shape: Shape, params: Params) -> float:
        rounds = shape.rows * shape.width * 1e-8 * int(params["components"])
        return least_squares_cost(shape.rows, shape.width) + rounds

    def build(self, params: Params, data: Training) -> Any:
        from sklearn.cross_decomposition import PLSRegression

        return PLSRegression(_within_rank(params["components"], data))


def _most(shape: Shape) -> int:
    return max(1, min(MOST_COMPONENTS, shape.width, shape.rows - 1))


def _within_rank(count: int, data: Training) -> int:
    """Components past the rank of the inputs are rounding error."""
    z = Standard(data.x)(data.x)
    gram = z.T @ z if len(z) > z.shape[1] else z @ z.T
    return max(1, min(count, int(np.linalg.matrix_rank(gram, hermitian=True, rtol=1e-10))))
