from collections.abc import Sequence
from typing import Any

from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

from assay.algorithms import register
from assay.algorithms.base import Params, Real, Space, Start, Whole
from assay.algorithms.tables.base import Learner, Shape, Training
from assay.algorithms.tables.linear import least_squares_cost, logistic_cost
from assay.estimators.splines import SmoothSplines

MOST_CELLS = 1e8


@register
class Additive(Learner):
    """A smooth curve for each input, added up."""

    name = "gam"
    encoding = "normal"

    def declines(self, shape: Shape) -> str | None:
        too_big = shape.rows * (shape.width + 8 * shape.numbers) > MOST_CELLS
        return "its splines would not fit in memory" if too_big else None

    def space(self, shape: Shape) -> Space:
        return {"knots": Whole(3, 24, log=True), "penalty": Real(0.03, 300, log=True)}

    def starts(self, shape: Shape) -> Sequence[Start]:
        logged = [Start(9, {"target": "log"})] if shape.skewed else []
        return [Start(5, {"knots": 8, "penalty": 5.0}), *logged]

    def cost(self, shape: Shape, params: Params) -> float:
        width = shape.width + shape.numbers * params["knots"]
        return (
            logistic_cost(shape, width) if shape.classes else least_squares_cost(shape.rows, width)
        )

    def build(self, params: Params, data: Training) -> Any:
        curved = [at for at, feature in enumerate(data.features) if feature.kind == "number"]
        penalty = params["penalty"]
        model = LogisticRegression(C=1 / penalty, max_iter=200) if data.classes else Ridge(penalty)
        return make_pipeline(SmoothSplines(curved, params["knots"]), model)
