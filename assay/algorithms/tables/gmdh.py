from collections.abc import Sequence
from typing import Any

from assay.algorithms import register
from assay.algorithms.base import Params, Space, Start, Whole
from assay.algorithms.tables.base import Learner, Shape, Training
from assay.estimators.gmdh import GmdhClassifier, GmdhRegressor

MOST_INPUTS = 400
MOST_ROWS = 30_000


@register
class Gmdh(Learner):
    """Layers of quadratic units on pairs of inputs, grown while validation error falls."""

    name = "gmdh"
    library = "assay"
    calibrated = True
    most_rows = MOST_ROWS

    def declines(self, shape: Shape) -> str | None:
        if shape.width > MOST_INPUTS:
            return f"it fits every pair of inputs, and there are over {MOST_INPUTS}"
        return "it needs two inputs to pair" if shape.width < 2 else None

    def space(self, shape: Shape) -> Space:
        return {"survivors": Whole(2, 32, log=True), "layers": Whole(2, 40, log=True)}

    def starts(self, shape: Shape) -> Sequence[Start]:
        # Each layer is chosen on the same rows, so on few of them depth finds their noise.
        layers = max(2, min(20, round(shape.rows**0.5 / 3)))
        return [Start(params={"survivors": 8, "layers": layers})]

    def cost(self, shape: Shape, params: Params) -> float:
        rows, width = min(shape.rows, MOST_ROWS), shape.width + int(params["survivors"])
        layer = 5e-4 + 2e-6 * width**2 + rows * width * (4e-8 + 1e-9 * width)
        return 0.005 + shape.outputs * int(params["layers"]) * layer

    def build(self, params: Params, data: Training) -> Any:
        kind = GmdhClassifier if data.classes else GmdhRegressor
        return kind(params["survivors"], params["layers"], data.seed)
