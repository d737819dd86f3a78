from collections.abc import Sequence
from typing import Any

from assay.algorithms import register
from assay.algorithms.base import Params, Space, Start, Whole
from assay.algorithms.tables.base import CLASSIFICATION, Learner, Shape, Training
from assay.estimators.hopfield import UNITS_PER_PATTERN, HopfieldClassifier

MOST_UNITS = 256
MOST_ROWS = 20_000


@register
class Hopfield(Learner):
    """An associative memory: the stored pattern that a row recalls gives its class."""

    name = "hopfield"
    problems = CLASSIFICATION
    library = "assay"
    requires = ("sklearn.cluster",)
    encoding = "plain"
    most_rows = MOST_ROWS

    def declines(self, shape: Shape) -> str | None:
        crowded = shape.classes * UNITS_PER_PATTERN > MOST_UNITS
        return f"its {MOST_UNITS} units cannot hold a pattern of each class" if crowded else None

    def space(self, shape: Shape) -> Space:
        return {
            "units": Whole(16, MOST_UNITS, log=True),
            "patterns": Whole(1, 16, log=True),
            "levels": Whole(3, 24, log=True),
        }

    def starts(self, shape: Shape) -> Sequence[Start]:
        units = min(MOST_UNITS, max(16, 32 * shape.classes))
        return [Start(params={"units": units, "patterns": 6, "levels": 12})]

    def cost(self, shape: Shape, params: Params) -> float:
        rows, units = min(shape.rows, MOST_ROWS), int(params["units"])
        coding = rows * shape.width * 1e-7
        return 0.01 * shape.classes + coding + units * (2e-4 + rows * (2e-7 + 3e-9 * units))

    def build(self, params: Params, data: Training) -> Any:
        return HopfieldClassifier(params["units"], params["patterns"], params["levels"], data.seed)
