from collections.abc import Sequence
from typing import Any

from sklearn.ensemble import AdaBoostClassifier, AdaBoostRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from assay.algorithms import register
from assay.algorithms.base import Params, Real, Space, Start, Whole
from assay.algorithms.tables.base import Learner, Shape, Training

MOST_ROWS = 20_000


@register
class AdaBoost(Learner):
    """Small trees in turn, each weighted towards the rows that the last got wrong."""

    name = "adaboost"
    encoding = "plain"
    calibrated = True
    slow = True
    most_rows = MOST_ROWS

    def space(self, shape: Shape) -> Space:
        return {
            "trees": Whole(20, 300, log=True),
            "depth": Whole(1, 8),
            "rate": Real(0.03, 1, log=True),
        }

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(params={"trees": 50, "depth": 2 if shape.classes == 2 else 5, "rate": 0.5})]

    def cost(self, shape: Shape, params: Params) -> float:
        per_level = min(shape.rows, MOST_ROWS) * (shape.numbers * 4e-8 + shape.width * 6e-9)
        return float(params["trees"] * (1e-3 + params["depth"] * per_level))

    def build(self, params: Params, data: Training) -> Any:
        boost, tree = (
            (AdaBoostClassifier, DecisionTreeClassifier)
            if data.classes
            else (AdaBoostRegressor, DecisionTreeRegressor)
        )
        return boost(
            tree(max_depth=params["depth"]),
            n_estimators=params["trees"],
            learning_rate=params["rate"],
            random_state=data.seed,
        )
