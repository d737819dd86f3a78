"""A target of classes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from assay.arrays import Array, Floats, Ints
from assay.exhibits import Exhibit, Note
from assay.metrics.classification import OF_CHOICES, OF_PROBABILITIES, confusion
from assay.problems.tables.calibration import Calibration, logits_of
from assay.problems.tables.figures import class_exhibits
from assay.problems.tables.target import Observed, Target

BLEND_FIRMNESS = 20.0
LEAST_THRESHOLD_GAIN = 0.01


@dataclass(frozen=True)
class Classes(Target):
    name: str
    metric: str
    labels: Sequence[str]
    ordered: bool = False
    fixed_threshold: float | None = None
    threshold: float = 0.5
    calibration: Calibration | None = None

    def encode(self, parsed: pd.Series) -> Array:
        return np.asarray(pd.Index(self.labels).get_indexer(parsed.astype(object)))

    def matrix(self, y: Array) -> Floats:
        classes = np.arange(len(self.labels))
        return np.asarray(y[:, None] == (classes if len(classes) > 2 else 1), np.float32)

    def metric_names(self) -> Sequence[str]:
        names = [*OF_PROBABILITIES, *OF_CHOICES]
        return [name for name in names if self.ordered or name != "weighted_kappa"]

    def choose(self, shares: Floats) -> Ints:
        if len(self.labels) == 2:
            return np.asarray(shares[:, 1] >= self.threshold, int)
        return np.asarray(shares.argmax(axis=1))

    def measure(self, metric: str, y: Array, predicted: Floats, weights: Floats) -> Floats:
        if metric in OF_PROBABILITIES:
            return OF_PROBABILITIES[metric](y, predicted, weights)
        return OF_CHOICES[metric](confusion(y, self.choose(predicted), len(self.labels), weights))

    def search_score(self, truth: Observed, predicted: Floats) -> float:
        judge = self.tuned(truth, predicted, calibrate=False) if self.metric in OF_CHOICES else self
        return judge.value(truth, predicted)

    def blending(
        self, truth: Observed, predictions: Sequence[Floats]
    ) -> tuple[Floats, Callable[[Floats], Floats]]:
        # Log loss whatever the metric: it is smooth, so weights fitted to it overfit the least.
        rows, weights = np.arange(len(truth.y)), truth.weights.astype(np.float32)
        given = np.array([shares[rows, truth.y] for shares in predictions], np.float32) + 1e-7
        return given, lambda mixed: -np.log(mixed) @ weights

    def tuned(self, truth: Observed, predicted: Floats, *, calibrate: bool) -> "Classes":
        tuned = self
        if calibrate:
            fitted = Calibration.fit(logits_of(predicted), truth.y, truth.weights, BLEND_FIRMNESS)
            tuned = replace(tuned, calibration=fitted)
        if len(self.labels) == 2:
            threshold = self.fixed_threshold or self._threshold(
                truth, tuned.finish(predicted)[:, 1]
            )
            tuned = replace(tuned, threshold=threshold)
        return tuned

    def finish(self, predicted: Floats) -> Floats:
        return self.calibration(logits_of(predicted)) if self.calibration else predicted

    def frame(self, predicted: Floats) -> pd.DataFrame:
        columns = {f"probability_{label}": predicted[:, k] for k, label in enumerate(self.labels)}
        return pd.DataFrame({"prediction": _native(self.labels)[self.choose(predicted)], **columns})

    def exhibits(self, truth: Observed, predicted: Floats) -> list[Exhibit]:
        return class_exhibits(self.labels, truth, predicted, self.choose(predicted), self.threshold)

    def notes(self) -> list[Note]:
        if len(self.labels) > 2:
            return []
        return [
            Note(
                f"The positive class is {self.labels[1]!r}, predicted from a probability of "
                f"{self.threshold:.3g}."
            )
        ]

    def _threshold(self, truth: Observed, scores: Floats) -> float:
        """The best cut for the metric, or for kappa; one half unless another is clearly better."""
        positive = truth.y == 1
        if not positive.any():
            return 0.5
        shares = np.linspace(0.01, 0.99, 50)
        cuts = np.unique(
            [*np.quantile(scores, shares), *np.quantile(scores[positive], shares), 0.5]
        )
        place = np.searchsorted(cuts, scores, side="right")
        counts = np.array(
            [np.bincount(place, truth.weights * (truth.y == k), len(cuts) + 1) for k in (0, 1)]
        )
        below = np.cumsum(counts, axis=1)[:, :-1].T
        matrices = np.stack([below, counts.sum(axis=1) - below], axis=2)
        with np.errstate(all="ignore"):
            values = np.nan_to_num(OF_CHOICES.get(self.metric, OF_CHOICES["kappa"])(matrices))
        # The curve is jagged, and its highest point is mostly luck.
        smooth = np.convolve(np.pad(values, 3, "edge"), [1, 2, 3, 4, 3, 2, 1], "valid") / 16
        best = int(np.argmax(smooth))
        gain = values[best] - values[np.searchsorted(cuts, 0.5)]
        return float(cuts[best]) if gain > LEAST_THRESHOLD_GAIN else 0.5


def _native(labels: Sequence[str]) -> Array:
    """Labels as booleans or whole numbers if they are written the same that way."""
    if set(labels) == {"False", "True"}:
        return np.array([label == "True" for label in labels])
    digits = (label.removeprefix("-") for label in labels)
    if all(d.isdecimal() and len(d) < 19 for d in digits) and all(str(int(x)) == x for x in labels):
        return np.array([int(label) for label in labels])
    return np.array(labels, object)
