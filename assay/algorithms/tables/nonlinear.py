from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Real, Space, Start
from assay.algorithms.tables._equations import INTERCEPT, explanation, filled_gaps, summing
from assay.algorithms.tables.base import REGRESSION, Learner, Shape, Training
from assay.algorithms.tables.linear import least_squares_cost
from assay.estimators.curves import FAMILIES, MOST_CURVED, SAMPLE, CurveRegressor
from assay.exhibits import Exhibit

MOST_ROWS = 50_000


@register
class Nonlinear(Learner):
    """Nonlinear least squares over exponential, power, hyperbolic and logistic curves."""

    name = "nonlinear"
    problems = REGRESSION
    library = "assay, SciPy"
    encoding = "plain"
    interpretable = True
    most_rows = MOST_ROWS

    def declines(self, shape: Shape) -> str | None:
        if not shape.numbers:
            return "it needs a numeric input to bend"
        return "it needs twice as many rows as inputs" if shape.rows < 2 * shape.width else None

    def space(self, shape: Shape) -> Space:
        return {"family": Choice(("any", *FAMILIES)), "penalty": Real(0.3, 10, log=True)}

    def starts(self, shape: Shape) -> Sequence[Start]:
        logged = [Start(params={"target": "log"})] if shape.skewed else []
        return [Start(params={"family": "any", "penalty": 1.0}), *logged]

    def cost(self, shape: Shape, params: Params) -> float:
        rows, sampled = min(shape.rows, MOST_ROWS), min(shape.rows, SAMPLE)
        width = shape.width + 2 * min(shape.numbers, MOST_CURVED)
        return 20 * least_squares_cost(rows + 2 * sampled, width) + shape.numbers * 0.012

    def build(self, params: Params, data: Training) -> Any:
        families = FAMILIES if params["family"] == "any" else (params["family"],)
        return CurveRegressor(families, params["penalty"])

    def readable(self, estimator: Any, data: Training) -> Sequence[Exhibit]:
        intercept, rows = estimator.coef_[0] + np.log(data.log_scale), []
        for feature, curve, coef in zip(
            data.features, estimator.curves_, estimator.coef_[1:], strict=True
        ):
            if not curve.shape:
                coef /= curve.span
                intercept -= coef * curve.low
            rows.append((curve.formula(feature.name), coef, curve.family, curve.low, curve.high))
        columns = ["term", "coefficient", "curve", "from", "to"]
        frame = pd.DataFrame([(INTERCEPT, intercept, "", np.nan, np.nan), *rows], columns=columns)
        caption = f"{summing(data)} An input beyond its range counts as the nearer end."
        return [explanation("The curves", frame, "curves.csv", caption, filled_gaps(data))]
