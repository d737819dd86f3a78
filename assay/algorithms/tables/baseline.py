from typing import Any

from sklearn.dummy import DummyClassifier, DummyRegressor

from assay.algorithms import register
from assay.algorithms.base import Params
from assay.algorithms.tables.base import Learner, Training


@register
class Baseline(Learner):
    """Class shares, or the mean."""

    name = "baseline"
    baseline = True
    encoding = "native"

    def build(self, params: Params, data: Training) -> Any:
        return DummyClassifier() if data.classes else DummyRegressor()
