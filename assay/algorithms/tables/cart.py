from collections.abc import Sequence
from typing import Any

from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Real, Space, Start, Whole
from assay.algorithms.tables.base import Learner, Shape, Training


@register
class Cart(Learner):
    """One tree of binary splits, by Gini or squared error, with cost-complexity pruning."""

    name = "cart"
    encoding = "plain"
    interpretable = True
    calibrated = True

    def space(self, shape: Shape) -> Space:
        priors = {"priors": Choice(("data", "equal"))} if shape.classes else {}
        return {"complexity": Real(1e-5, 0.05, log=True), "leaf": Whole(1, 200, log=True), **priors}

    def starts(self, shape: Shape) -> Sequence[Start]:
        complexity = min(0.02, max(1e-4, 3 / shape.rows))
        leaf = min(20, max(2, shape.rows // 60))
        return [Start(params={"complexity": complexity, "leaf": leaf, "priors": "data"})]

    def cost(self, shape: Shape, params: Params) -> float:
        return 0.005 + shape.rows * (shape.numbers * 6e-7 + shape.width * 5e-8)

    def build(self, params: Params, data: Training) -> Any:
        common = {"min_samples_leaf": params["leaf"], "max_depth": 16, "random_state": data.seed}
        if not data.classes:
            return DecisionTreeRegressor(ccp_alpha=params["complexity"] * data.y.var(), **common)
        priors = "balanced" if params["priors"] == "equal" else None
        return DecisionTreeClassifier(
            ccp_alpha=params["complexity"] / 2, class_weight=priors, **common
        )
