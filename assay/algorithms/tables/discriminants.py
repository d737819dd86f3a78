from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from assay.algorithms import register
from assay.algorithms.base import Params, Real, Space, Start
from assay.algorithms.tables._equations import FILE, affine, explanation, filled_gaps, terms
from assay.algorithms.tables.base import CLASSIFICATION, Learner, Shape, Training
from assay.algorithms.tables.linear import least_squares_cost
from assay.arrays import Floats, Ints
from assay.exhibits import Exhibit

MOST_INPUTS = 1000


class _Shrunk(BaseEstimator):
    """A covariance drawn towards the identity (Friedman, 1989).

    scikit-learn draws it towards the class's own variance, which a tiny class lacks.
    """

    def __init__(self, shrinkage: float) -> None:
        self.shrinkage = shrinkage

    def fit(self, x: Floats) -> Self:
        own = np.atleast_2d(np.cov(x, rowvar=False, bias=True))
        self.covariance_ = (1 - self.shrinkage) * own + self.shrinkage * np.eye(len(own))
        return self


class _Quadratic(QuadraticDiscriminantAnalysis):
    def fit(self, x: Floats, y: Ints) -> Any:
        # scikit-learn refuses a class of one row.
        repeats = 1 + (np.bincount(y)[y] == 1)
        return super().fit(x.repeat(repeats, axis=0), y.repeat(repeats))


class _Discriminant(Learner):
    problems = CLASSIFICATION

    def declines(self, shape: Shape) -> str | None:
        if shape.width > MOST_INPUTS:
            return f"its covariances would be too large with over {MOST_INPUTS:,} inputs"
        return "it needs two rows for each class" if shape.rows < 2 * shape.classes else None

    def space(self, shape: Shape) -> Space:
        return {"shrinkage": Real(1e-4, 1, log=True)}

    def cost(self, shape: Shape, params: Params) -> float:
        inverting = shape.classes * (1e-3 + 5e-10 * shape.width**3)
        return 2 * least_squares_cost(shape.rows, shape.width) + inverting


@register
class LinearDiscriminant(_Discriminant):
    """Normal classes that share a covariance, and so are parted by planes."""

    name = "lda"
    encoding = "plain"
    interpretable = True

    def starts(self, shape: Shape) -> Sequence[Start]:
        share = shape.width / shape.rows
        return [Start(params={"shrinkage": float(np.clip(4 * share**2, 1e-4, 0.7))})]

    def build(self, params: Params, data: Training) -> Any:
        shrunk = _Shrunk(params["shrinkage"])
        model = LinearDiscriminantAnalysis("lsqr", covariance_estimator=shrunk)
        return make_pipeline(StandardScaler(), model)

    def readable(self, estimator: Any, data: Training) -> Sequence[Exhibit]:
        coef = affine(estimator.decision_function, data.x)
        coef = np.hstack([np.zeros_like(coef), coef]) if data.classes == 2 else coef
        frame = terms(data, coef, [f"score_{label}" for label in data.labels])
        caption = (
            "A class's score is the sum of each coefficient times its term. Its probability is "
            "in proportion to exp(score)."
        )
        return [explanation("Discriminant functions", frame, FILE, caption, filled_gaps(data))]


@register
class QuadraticDiscriminant(_Discriminant):
    """Normal classes, each with a covariance of its own."""

    name = "qda"
    calibrated = True

    def starts(self, shape: Shape) -> Sequence[Start]:
        # Within a class a flag can be constant, which no normal distribution describes.
        least = 0.2 if shape.categories else 1e-3
        share = shape.width * shape.classes / shape.rows
        return [Start(params={"shrinkage": float(np.clip(share**2, least, 0.9))})]

    def build(self, params: Params, data: Training) -> Any:
        shrunk = _Shrunk(params["shrinkage"])
        return _Quadratic(solver="eigen", tol=0, covariance_estimator=shrunk)
