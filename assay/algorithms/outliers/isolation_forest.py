from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import IsolationForest

from assay.algorithms import register
from assay.algorithms.base import Params, Space, Start, Whole
from assay.algorithms.outliers.base import Detector, Scorer
from assay.algorithms.unlabelled import Shape
from assay.arrays import Array, Floats


@dataclass(frozen=True, eq=False)
class _Isolation:
    forest: IsolationForest

    def __call__(self, x: Floats) -> Floats:
        return np.asarray(-self.forest.score_samples(x))


@register
class Forest(Detector):
    """How few random cuts it takes to set a row apart."""

    name = "isolation_forest"

    def space(self, shape: Shape) -> Space:
        return {"rows_per_tree": Whole(16, 2048, log=True)}

    def starts(self, shape: Shape) -> list[Start]:
        return [Start(6, {"rows_per_tree": 256})]

    def cost(self, shape: Shape, params: Params) -> float:
        return 0.3 + 2e-5 * shape.rows

    def fit(self, x: Array, params: Params, shape: Shape, seed: int) -> Scorer:
        rows = min(params["rows_per_tree"], len(x))
        return _Isolation(IsolationForest(max_samples=rows, random_state=seed).fit(x))
