"""What differs between predicting a class and predicting a number."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.arrays import Array, Floats
from assay.exhibits import Exhibit, Note
from assay.metrics.custom import CustomMetric


@dataclass(frozen=True, eq=False)
class Observed:
    """The true targets of some rows."""

    y: Array
    weights: Floats

    def __getitem__(self, rows: Array | slice) -> "Observed":
        return Observed(self.y[rows], self.weights[rows])


@dataclass(frozen=True, eq=False)
class Answers:
    """What a model says of some rows."""

    predicted: Floats
    """A number for each row, or a row of probabilities."""
    decided: Array
    """The class chosen, or the half-width of each interval."""

    def __getitem__(self, rows: Array | slice) -> "Answers":
        return Answers(self.predicted[rows], self.decided[rows])


class Target(ABC):
    """Immutable and small, since it ships in the model."""

    name: str
    metric: str
    """The one that chooses the winner."""
    custom: CustomMetric | None
    labels: Sequence[str]
    """The classes as typed; none for a number."""

    @abstractmethod
    def encode(self, parsed: pd.Series) -> Array:
        """Cells, none of them missing, as the `y` that learners take."""

    def typed_like(self, cells: pd.Series, y: Array) -> "Target":
        """A copy that predicts values of the type of `cells`, which were encoded as `y`."""
        return self

    @abstractmethod
    def matrix(self, y: Array) -> Floats:
        """Rows by outputs, for encoders."""

    @abstractmethod
    def metric_names(self) -> Sequence[str]: ...

    @abstractmethod
    def built_in(self, metric: str, y: Array, answers: Answers, weights: Floats) -> Floats: ...

    @abstractmethod
    def blending(
        self, truth: Observed, predictions: Sequence[Floats]
    ) -> tuple[Floats, Callable[[Floats], Floats]]:
        """A row for each prediction that mixes linearly, and the loss of each cell of such rows."""

    @abstractmethod
    def tuned(self, truth: Observed, predicted: Floats, *, blended: bool) -> "Target":
        """A copy with what out-of-fold predictions teach: calibration, threshold, intervals.

        A single model's predictions stay as they are, so that its readable form is exact.
        """

    @abstractmethod
    def answer(self, predicted: Floats) -> Answers:
        """A model's raw predictions as they are reported."""

    @abstractmethod
    def frame(self, answers: Answers) -> pd.DataFrame: ...

    @abstractmethod
    def exhibits(self, truth: Observed, answers: Answers) -> list[Exhibit]: ...

    def notes(self) -> list[Note]:
        return []

    def translated(self, answers: Answers, source: "Target") -> Answers:
        """Another model's answers in this target's terms."""
        return answers

    def measure(self, metric: str, y: Array, answers: Answers, weights: Floats) -> Floats:
        """A metric for each row of `weights`."""
        with np.errstate(all="ignore"):
            if self.custom and metric == self.custom.name:
                return self.custom(y, answers.predicted, weights)
            return self.built_in(metric, y, answers, weights)

    def value(self, truth: Observed, answers: Answers, metric: str | None = None) -> float:
        return float(self.measure(metric or self.metric, truth.y, answers, truth.weights[None])[0])

    def search_score(self, truth: Observed, predicted: Floats) -> float:
        """The score of a trial's raw predictions."""
        return self.value(truth, self.answer(predicted))
