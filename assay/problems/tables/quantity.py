"""A target of numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from assay.arrays import Array, Floats
from assay.exhibits import Exhibit
from assay.metrics.custom import CustomMetric
from assay.metrics.regression import METRICS, mean
from assay.problems.tables.conformal import LEVELS, Conformal
from assay.problems.tables.number_figures import number_exhibits
from assay.problems.tables.target import Answers, Observed, Target

COVERAGES = {f"coverage_{level}": at for at, level in enumerate(LEVELS)}


@dataclass(frozen=True)
class Quantity(Target):
    name: str
    metric: str
    custom: CustomMetric | None = None
    labels: Sequence[str] = ()
    conformal: Conformal | None = None
    floor: float = -np.inf
    """Zero, for a blend's target that was never negative."""

    def encode(self, parsed: pd.Series) -> Array:
        return np.asarray(parsed, float)

    def matrix(self, y: Array) -> Floats:
        return y[:, None]

    def metric_names(self) -> Sequence[str]:
        return [*dict.fromkeys([self.metric, *METRICS]), *COVERAGES]

    def built_in(self, metric: str, y: Array, answers: Answers, weights: Floats) -> Floats:
        if metric not in COVERAGES:
            return METRICS[metric](y, answers.predicted, weights)
        slack = answers.decided[:, COVERAGES[metric]] - np.abs(y - answers.predicted)
        return mean(np.heaviside(slack, 1), weights)

    def blending(
        self, truth: Observed, predictions: Sequence[Floats]
    ) -> tuple[Floats, Callable[[Floats], Floats]]:
        errors, weights = np.array(predictions) - truth.y, truth.weights
        if self.metric == "mape":
            weights = weights / np.where(truth.y == 0, np.inf, np.abs(truth.y))
        size = np.abs if self.metric in ("mae", "mape") else np.square
        return errors, lambda mixed: size(mixed) * weights

    def tuned(self, truth: Observed, predicted: Floats, *, blended: bool) -> "Quantity":
        floor = 0.0 if blended and truth.y.min() >= 0 else -np.inf
        conformal = Conformal.fit(np.maximum(predicted, floor), truth.y)
        return replace(self, conformal=conformal, floor=floor)

    def answer(self, predicted: Floats) -> Answers:
        predicted = np.maximum(predicted, self.floor)
        unknown = np.full((len(predicted), len(LEVELS)), np.nan)
        return Answers(predicted, self.conformal(predicted) if self.conformal else unknown)

    def frame(self, answers: Answers) -> pd.DataFrame:
        columns = {"prediction": answers.predicted}
        for level, reach in zip(LEVELS, answers.decided.T, strict=True):
            columns[f"lower_{level}"] = np.maximum(answers.predicted - reach, self.floor)
            columns[f"upper_{level}"] = answers.predicted + reach
        return pd.DataFrame(columns)

    def exhibits(self, truth: Observed, answers: Answers) -> list[Exhibit]:
        return number_exhibits(self.name, truth, answers.predicted)
