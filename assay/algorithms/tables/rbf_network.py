from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from assay.algorithms import register
from assay.algorithms.base import Params, Real, Space, Start, Whole
from assay.algorithms.tables.base import Learner, Shape, Training
from assay.algorithms.tables.linear import least_squares_cost
from assay.estimators.layers import SAMPLE, GaussianUnits

MOST_ROWS = 50_000


@register
class RadialBasis(Learner):
    """Gaussian units on k-means centres, with a linear output."""

    name = "rbf_network"
    library = "assay"
    requires = ("sklearn.cluster",)
    most_rows = MOST_ROWS

    def space(self, shape: Shape) -> Space:
        return {
            "units": Whole(4, 400, log=True),
            "overlap": Real(0.5, 4, log=True),
            "penalty": Real(1e-3, 100, log=True),
        }

    def starts(self, shape: Shape) -> Sequence[Start]:
        units = int(np.clip(shape.rows // 8, 4, 150))
        return [Start(params={"units": units, "overlap": 1.5, "penalty": 1.0})]

    def cost(self, shape: Shape, params: Params) -> float:
        rows, units = min(shape.rows, MOST_ROWS), int(params["units"])
        centres = units * (2e-4 + min(rows, SAMPLE) * (5e-8 + 5e-9 * shape.width))
        descent = 150 * rows * units * (2e-9 + 2e-10 * shape.outputs) if shape.classes else 0
        return centres + least_squares_cost(rows, units) + descent

    def build(self, params: Params, data: Training) -> Any:
        penalty = params["penalty"]
        output = LogisticRegression(C=1 / penalty, max_iter=150) if data.classes else Ridge(penalty)
        units = GaussianUnits(params["units"], params["overlap"], data.seed)
        return make_pipeline(units, StandardScaler(), output)
