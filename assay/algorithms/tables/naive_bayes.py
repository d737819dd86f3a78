from collections.abc import Sequence
from typing import Any

from assay.algorithms import register
from assay.algorithms.base import Params, Real, Space, Start
from assay.algorithms.tables.base import CLASSIFICATION, Learner, Shape, Training
from assay.estimators.naive_bayes import MixedNaiveBayes


@register
class NaiveBayes(Learner):
    """Independent inputs, numeric and categorical; a missing one drops out of the product."""

    name = "naive_bayes"
    problems = CLASSIFICATION
    encoding = "native"
    calibrated = True

    def space(self, shape: Shape) -> Space:
        return {"alpha": Real(0.1, 30, log=True), "smoothing": Real(1e-4, 1, log=True)}

    def starts(self, shape: Shape) -> Sequence[Start]:
        return [Start(params={"alpha": 1.0, "smoothing": 0.01})]

    def cost(self, shape: Shape, params: Params) -> float:
        return 0.01 + shape.rows * shape.columns * (3e-8 + 3e-9 * shape.classes)

    def build(self, params: Params, data: Training) -> Any:
        return MixedNaiveBayes(data.categorical, params["alpha"], params["smoothing"])
