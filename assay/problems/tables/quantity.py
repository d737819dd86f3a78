"""A target of numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.arrays import Array, Floats
from assay.exhibits import Exhibit
from assay.metrics.regression import METRICS
from assay.problems.tables.figures import number_exhibits
from assay.problems.tables.target import Observed, Target


@dataclass(frozen=True)
class Quantity(Target):
    name: str
    metric: str

    def encode(self, parsed: pd.Series) -> Array:
        return np.asarray(parsed, float)

    def matrix(self, y: Array) -> Floats:
        return y[:, None]

    def metric_names(self) -> Sequence[str]:
        return list(METRICS)

    def measure(self, metric: str, y: Array, predicted: Floats, weights: Floats) -> Floats:
        return METRICS[metric](y, predicted, weights)

    def blending(
        self, truth: Observed, predictions: Sequence[Floats]
    ) -> tuple[Floats, Callable[[Floats], Floats]]:
        errors, weights = np.array(predictions) - truth.y, truth.weights
        if self.metric == "mape":
            weights = weights / np.where(truth.y == 0, np.inf, np.abs(truth.y))
        size = np.abs if self.metric in ("mae", "mape") else np.square
        return errors, lambda mixed: size(mixed) @ weights

    def tuned(self, truth: Observed, predicted: Floats, *, calibrate: bool) -> "Quantity":
        return self

    def frame(self, predicted: Floats) -> pd.DataFrame:
        return pd.DataFrame({"prediction": predicted})

    def exhibits(self, truth: Observed, predicted: Floats) -> list[Exhibit]:
        return number_exhibits(self.name, truth, predicted)
