from collections.abc import Sequence
from typing import Any

from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Real, Space, Start
from assay.algorithms.tables.base import CLASSIFICATION, REGRESSION, Learner, Shape, Training

MOST_INPUTS_FOR_PRODUCTS = 20


def least_squares_cost(rows: int, width: int) -> float:
    return 0.005 + rows * width * (4e-8 + 5e-11 * min(rows, width))


def logistic_cost(shape: Shape, width: int) -> float:
    return 0.01 + shape.rows * (width * 6e-8 + shape.outputs * (1e-6 + width * 8e-9))


@register
class Linear(Learner):
    """Least squares, with optional products of the standardised inputs."""

    name = "linear"
    problems = REGRESSION
    encoding = "plain"
    interpretable = True

    def declines(self, shape: Shape) -> str | None:
        return "it needs more rows than inputs" if shape.rows <= shape.width else None

    def space(self, shape: Shape) -> Space:
        affordable = shape.width <= MOST_INPUTS_FOR_PRODUCTS and shape.rows > shape.width**2
        return {"products": Choice((False, True))} if affordable else {}

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(30, {"products": False})]

    def cost(self, shape: Shape, params: Params) -> float:
        return 4 * least_squares_cost(
            shape.rows, shape.width**2 // 2 if params["products"] else shape.width
        )

    def build(self, params: Params, data: Training) -> Any:
        products = [PolynomialFeatures(include_bias=False)] if params["products"] else []
        return make_pipeline(StandardScaler(), *products, LinearRegression())


@register
class RidgeRegression(Learner):
    """Least squares with a penalty on the squared coefficients."""

    name = "ridge"
    problems = REGRESSION
    encoding = "plain"
    interpretable = True

    def space(self, shape: Shape) -> Space:
        return {"alpha": Real(1e-3, 1e4, log=True)}

    def starts(self, shape: Shape) -> Sequence[Start]:
        logged = [Start(12, {"target": "log", "alpha": 30.0})] if shape.skewed else []
        return [Start(1, {"alpha": 10.0}), *logged]

    def cost(self, shape: Shape, params: Params) -> float:
        return least_squares_cost(shape.rows, shape.width)

    def build(self, params: Params, data: Training) -> Any:
        return make_pipeline(StandardScaler(), Ridge(params["alpha"]))


@register
class Logistic(Learner):
    """Logistic regression with a penalty on the squared coefficients."""

    name = "logistic"
    problems = CLASSIFICATION
    encoding = "plain"
    interpretable = True

    def space(self, shape: Shape) -> Space:
        return {"c": Real(1e-3, 1e3, log=True)}

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(1, {"c": 1.0}), Start(25, {"c": 0.03})]

    def cost(self, shape: Shape, params: Params) -> float:
        return logistic_cost(shape, shape.width)

    def build(self, params: Params, data: Training) -> Any:
        return make_pipeline(StandardScaler(), LogisticRegression(C=params["c"], max_iter=300))
