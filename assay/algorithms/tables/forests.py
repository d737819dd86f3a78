import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn import ensemble

from assay.algorithms import register
from assay.algorithms.base import Params, Real, Space, Start, Whole
from assay.algorithms.tables.base import MOST_FOR_TREES, Learner, Shape, Training, later
from assay.arrays import SINGLE, Floats

MOST_ROWS = 100_000
MOST_VALUES = 1.5e7
"""Bounds a forest's size: leaves, times the numbers that each stores."""
STEP = 20


def _trees(rows: int) -> int:
    return 200 if rows < 1500 else 120 if rows < 8000 else 60


@dataclass(frozen=True)
class Averaged:
    """A forest's trees. On one row, its own `predict` spends most of its time in joblib."""

    trees: Sequence[Any]

    def predict(self, x: Floats) -> Floats:
        return self.predict_proba(x)[:, 0]

    def predict_proba(self, x: Floats) -> Floats:
        x = np.ascontiguousarray(x, SINGLE)
        return np.asarray(sum(tree.predict(x) for tree in self.trees) / len(self.trees))


class Forest(Learner):
    encoding = "plain"
    calibrated = True
    slow = True
    anytime = True
    kinds: ClassVar[tuple[Any, Any]]
    split_cost: ClassVar[float]
    priority: ClassVar[float]
    most_rows = MOST_ROWS
    most_numbers = MOST_FOR_TREES

    def space(self, shape: Shape) -> Space:
        return {"features": Real(0.05, 1), "leaf": Whole(1, 30, log=True)}

    def starts(self, shape: Shape) -> Sequence[Start]:
        share = (
            min(0.3, max(0.05, 2.5 / self.narrowed(shape).width ** 0.5)) if shape.classes else 0.5
        )
        leaf = 1 if shape.rows < 15_000 else 3
        first = {"features": share, "leaf": leaf, "trees": _trees(shape.rows)}
        starts = [Start(self.priority, first)]
        return starts if shape.rows < 8000 else later(starts)

    def cost(self, shape: Shape, params: Params) -> float:
        shape = self.narrowed(shape)
        tried = params["features"] * (shape.numbers + 0.3 * (shape.width - shape.numbers))
        per_tree = 6e-4 + min(shape.rows, MOST_ROWS) * (4e-7 + tried * self.split_cost)
        return float(params["trees"] * per_tree)

    def fit(self, params: Params, data: Training) -> Any:
        forest = self.kinds[bool(data.classes)](
            max_features=params["features"],
            min_samples_leaf=params["leaf"],
            random_state=data.seed,
            warm_start=True,
        )
        leaves = int(MOST_VALUES / params["trees"] / (8 + data.classes))
        if leaves < len(data.y) / params["leaf"]:
            forest.set_params(max_leaf_nodes=max(64, leaves))
        for trees in range(STEP, params["trees"] + 1, STEP):
            began = time.monotonic()
            forest.set_params(n_estimators=trees).fit(data.x, data.y, data.weights)
            if 2 * time.monotonic() - began > data.deadline:
                break
        return Averaged([tree.tree_ for tree in forest.estimators_])


@register
class RandomForest(Forest):
    """Deep trees on bootstrap samples, averaged."""

    name = "random_forest"
    kinds = ensemble.RandomForestRegressor, ensemble.RandomForestClassifier
    split_cost = 4e-7
    priority = 34


@register
class ExtraTrees(Forest):
    """Deep trees with random thresholds, averaged."""

    name = "extra_trees"
    kinds = ensemble.ExtraTreesRegressor, ensemble.ExtraTreesClassifier
    split_cost = 1e-7
    priority = 10
