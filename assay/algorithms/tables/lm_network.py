from collections.abc import Sequence
from typing import Any

import numpy as np

from assay.algorithms import register
from assay.algorithms.base import Params, Real, Space, Start, Whole
from assay.algorithms.tables.base import Learner, Shape, Training, at_most
from assay.estimators.marquardt import MarquardtClassifier, MarquardtRegressor

MOST_WEIGHTS = 1500
MOST_RESIDUALS = 40_000
STEPS = 40


@register
class MarquardtNetwork(Learner):
    """A small network of one hidden layer, trained by Levenberg-Marquardt."""

    name = "lm_network"
    library = "assay"

    def declines(self, shape: Shape) -> str | None:
        too_many = _most_hidden(shape) < 2
        return f"each step would solve for over {MOST_WEIGHTS:,} weights" if too_many else None

    def space(self, shape: Shape) -> Space:
        return {
            "hidden": Whole(2, _most_hidden(shape), log=True),
            "decay": Real(0.01, 30, log=True),
        }

    def starts(self, shape: Shape) -> Sequence[Start]:
        hidden = int(np.clip(250 // shape.width, 2, min(8, _most_hidden(shape))))
        # The fewer rows there are to each input, the more the weights must be held back.
        decay = float(np.clip(100 * shape.width / shape.rows, 0.3, 8))
        return [Start(params={"hidden": hidden, "decay": decay})]

    def cost(self, shape: Shape, params: Params) -> float:
        weights = int(params["hidden"]) * (shape.width + 2)
        residuals = min(shape.rows * shape.outputs, MOST_RESIDUALS)
        return STEPS * (5e-4 + residuals * weights * (8e-9 + 3e-11 * weights) + 3e-11 * weights**3)

    def build(self, params: Params, data: Training) -> Any:
        kind = MarquardtClassifier if data.classes else MarquardtRegressor
        return kind(params["hidden"], params["decay"], STEPS, data.seed)

    def fit(self, params: Params, data: Training) -> Any:
        outputs = data.classes if data.classes > 2 else 1
        return super().fit(params, at_most(data, MOST_RESIDUALS // outputs))


def _most_hidden(shape: Shape) -> int:
    return min(24, MOST_WEIGHTS // (shape.width + 1 + shape.outputs))
