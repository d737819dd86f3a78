from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import ElasticNet, LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Real, Space, Start
from assay.algorithms.tables._equations import (
    affine,
    coefficients,
    factor,
    inflation,
    odds_ratios,
    r_squared,
)
from assay.algorithms.tables.base import CLASSIFICATION, REGRESSION, Learner, Shape, Training
from assay.exhibits import Exhibit, Table

MOST_INPUTS_FOR_PRODUCTS = 20


def least_squares_cost(rows: int, width: int) -> float:
    return 0.005 + rows * width * (4e-8 + 5e-11 * min(rows, width))


def logistic_cost(shape: Shape, width: int) -> float:
    return 0.01 + shape.rows * (width * 6e-8 + shape.outputs * (1e-6 + width * 8e-9))


class LinearLearner(Learner):
    """A regression whose prediction is linear in the user's columns."""

    problems = REGRESSION
    encoding = "plain"
    interpretable = True

    def readable(self, estimator: Any, data: Training) -> Sequence[Exhibit]:
        fit = r_squared(data, estimator.predict(data.x))
        return [coefficients(data, affine(estimator.predict, data.x), fit)]


@register
class Linear(LinearLearner):
    """Least squares, with optional products of the standardised inputs."""

    name = "linear"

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

    def readable(self, estimator: Any, data: Training) -> Sequence[Exhibit]:
        fit = r_squared(data, estimator.predict(data.x))
        if "polynomialfeatures" in estimator.named_steps:
            return [_with_products(estimator, data, fit)]
        warning = "A VIF over 10 means that the other inputs nearly determine that one."
        table = coefficients(data, affine(estimator.predict, data.x), fit, warning)
        factors = pd.Series([np.nan, *inflation(data)])
        return [replace(table, frame=table.frame.assign(vif=factors))]


def _with_products(estimator: Any, data: Training, fit: str) -> Table:
    """The polynomial in standardised inputs, multiplied out into the user's units."""
    scaler, coef, width = estimator[0], estimator[-1].coef_, data.x.shape[1]
    pairs, square = np.triu_indices(width), np.zeros((width, width))
    square[pairs] = coef[width:]
    square /= np.outer(scaler.scale_, scaler.scale_)
    slopes = coef[:width] / scaler.scale_ - (square + square.T) @ scaler.mean_
    intercept = estimator.predict(np.zeros((1, width)))
    table = coefficients(data, np.append(intercept, slopes)[:, None], fit)
    names = list(map(" × ".join, combinations_with_replacement(map(factor, data.features), 2)))
    products = pd.DataFrame({"term": names, "coefficient": square[pairs]})
    return replace(table, frame=pd.concat([table.frame, products], ignore_index=True))


@register
class RidgeRegression(LinearLearner):
    """Least squares with a penalty on the squared coefficients."""

    name = "ridge"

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
class Elastic(LinearLearner):
    """Least squares with penalties that shrink coefficients and set some to zero."""

    name = "elastic_net"

    def space(self, shape: Shape) -> Space:
        return {"alpha": Real(1e-4, 1, log=True), "l1_ratio": Real(0.05, 1)}

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(params={"alpha": shape.rows**-0.5 / 2, "l1_ratio": 0.8})]

    def cost(self, shape: Shape, params: Params) -> float:
        return 1.5 * least_squares_cost(shape.rows, shape.width)

    def build(self, params: Params, data: Training) -> Any:
        # The two penalties have different units: this is `alpha` on a standardised target.
        absolute = params["alpha"] * params["l1_ratio"] * (data.y.std() or 1)
        total = absolute + params["alpha"] * (1 - params["l1_ratio"])
        tall = data.x.shape[0] > data.x.shape[1]
        model = ElasticNet(total, l1_ratio=absolute / total, precompute=tall)
        return make_pipeline(StandardScaler(), model)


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

    def readable(self, estimator: Any, data: Training) -> Sequence[Exhibit]:
        return [odds_ratios(data, affine(estimator.decision_function, data.x))]
