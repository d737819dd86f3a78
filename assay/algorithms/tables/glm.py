from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.linear_model import TweedieRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Real, Space, Start
from assay.algorithms.tables._equations import affine, coefficients
from assay.algorithms.tables.base import Shape, Training
from assay.algorithms.tables.linear import LinearLearner, logistic_cost
from assay.arrays import Floats
from assay.exhibits import Exhibit

POWERS = {"poisson": 1.0, "tweedie": 1.5, "gamma": 2.0}


class _Capped(TweedieRegressor):
    """The link turns one far input into an absurd prediction, so there is a ceiling."""

    log_ceiling_ = np.inf

    def predict(self, x: Floats) -> Floats:
        return np.asarray(np.exp(np.minimum(self.decision_function(x), self.log_ceiling_)))

    def decision_function(self, x: Floats) -> Floats:
        return np.asarray(x @ self.coef_ + self.intercept_)


@register
class Generalised(LinearLearner):
    """Poisson, Tweedie or gamma regression with a log link, so predictions stay positive."""

    name = "glm"

    def declines(self, shape: Shape) -> str | None:
        return "its families need a target that is never negative" if shape.lowest < 0 else None

    def space(self, shape: Shape) -> Space:
        families = tuple(name for name in POWERS if name != "gamma" or shape.lowest > 0)
        return {"family": Choice(families), "alpha": Real(1e-6, 1, log=True)}

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(params={"family": "poisson", "alpha": 1 / shape.rows})]

    def cost(self, shape: Shape, params: Params) -> float:
        return logistic_cost(shape, shape.width)

    def build(self, params: Params, data: Training) -> Any:
        power = POWERS[params["family"]]
        model = _Capped(power=power, alpha=params["alpha"], link="log", max_iter=300)
        return make_pipeline(StandardScaler(), model)

    def fit(self, params: Params, data: Training) -> Any:
        # The penalty and the solver's tolerance would otherwise depend on the target's units.
        unit = data.y.mean()
        fitted = super().fit(params, replace(data, y=data.y / unit))
        fitted[-1].intercept_ += np.log(unit)
        fitted[-1].log_ceiling_ = np.log(2 * data.y.max())
        return fitted

    def readable(self, estimator: Any, data: Training) -> Sequence[Exhibit]:
        coef = affine(estimator.decision_function, data.x)
        family = next(name for name, power in POWERS.items() if power == estimator[-1].power)
        return [coefficients(replace(data, logged=True), coef, f"The family is {family}.")]
