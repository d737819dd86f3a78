"""What differs between predicting a class and predicting a number."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.arrays import Array, Floats
from assay.exhibits import Exhibit, Note


@dataclass(frozen=True, eq=False)
class Observed:
    """The true targets of some rows."""

    y: Array
    weights: Floats

    def __getitem__(self, rows: Array | slice) -> "Observed":
        return Observed(self.y[rows], self.weights[rows])


class Target(ABC):
    """Immutable and small, since it ships in the model.

    A prediction is a number for each row, or a row of probabilities.
    """

    name: str
    metric: str
    """The one that chooses the winner."""
    labels: Sequence[str] = ()
    """The classes as typed."""

    @abstractmethod
    def encode(self, parsed: pd.Series) -> Array:
        """Cells, none of them missing, as the `y` that learners take."""

    @abstractmethod
    def matrix(self, y: Array) -> Floats:
        """Rows by outputs, for encoders."""

    @abstractmethod
    def metric_names(self) -> Sequence[str]: ...

    @abstractmethod
    def measure(self, metric: str, y: Array, predicted: Floats, weights: Floats) -> Floats:
        """A metric of finished predictions, for each row of `weights`."""

    @abstractmethod
    def blending(
        self, truth: Observed, predictions: Sequence[Floats]
    ) -> tuple[Floats, Callable[[Floats], Floats]]:
        """A row for each prediction that mixes linearly, and the loss of such rows."""

    @abstractmethod
    def tuned(self, truth: Observed, predicted: Floats, *, calibrate: bool) -> "Target":
        """A copy with what out-of-fold predictions teach: calibration, threshold, intervals."""

    def finish(self, predicted: Floats) -> Floats:
        """A model's raw predictions as they are reported."""
        return predicted

    @abstractmethod
    def frame(self, predicted: Floats) -> pd.DataFrame:
        """The output columns for finished predictions."""

    @abstractmethod
    def exhibits(self, truth: Observed, predicted: Floats) -> list[Exhibit]: ...

    def notes(self) -> list[Note]:
        return []

    def value(self, truth: Observed, predicted: Floats, metric: str | None = None) -> float:
        with np.errstate(all="ignore"):
            return float(
                self.measure(metric or self.metric, truth.y, predicted, truth.weights[None])[0]
            )

    def search_score(self, truth: Observed, predicted: Floats) -> float:
        """The score of a trial's raw predictions."""
        return self.value(truth, predicted)
