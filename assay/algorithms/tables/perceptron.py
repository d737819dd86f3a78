from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import SGDClassifier

from assay.algorithms import register
from assay.algorithms.base import Choice, Params, Space, Start, Whole
from assay.algorithms.tables.base import CLASSIFICATION, Learner, Shape, Training


@register
class Perceptron(Learner):
    """Rosenblatt's rule: weights move only on a mistake, and may be averaged over the run."""

    name = "perceptron"
    problems = CLASSIFICATION
    calibrated = True

    def space(self, shape: Shape) -> Space:
        return {"epochs": Whole(2, 200, log=True), "averaged": Choice((True, False))}

    def starts(self, shape: Shape) -> Sequence[Start]:
        epochs = int(np.clip(20_000 / shape.rows, 5, 200))
        return [Start(params={"epochs": epochs, "averaged": True})]

    def cost(self, shape: Shape, params: Params) -> float:
        visits = shape.rows * shape.outputs * int(params["epochs"])
        return 0.01 + visits * (8e-8 + 3e-9 * shape.width)

    def build(self, params: Params, data: Training) -> Any:
        # scikit-learn's `Perceptron` is this, without averaging. The rate only scales the margins.
        return SGDClassifier(
            "perceptron",
            penalty=None,
            learning_rate="constant",
            eta0=data.x.shape[1] ** -0.5,
            max_iter=params["epochs"],
            tol=None,
            average=params["averaged"],
            random_state=data.seed,
        )
