"""A target of classes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from assay.arrays import Array, Floats
from assay.config.tables import Costs
from assay.exhibits import Exhibit, Note
from assay.metrics.classification import OF_CHOICES, OF_PROBABILITIES, confusion, kappa
from assay.metrics.custom import CustomMetric
from assay.metrics.regression import mean
from assay.problems.tables.calibration import Calibration, logits_of
from assay.problems.tables.class_figures import class_exhibits
from assay.problems.tables.member import FLOOR
from assay.problems.tables.target import Answers, Observed, Target
from assay.problems.tables.threshold import best_threshold

BLEND_FIRMNESS = 20.0


@dataclass(frozen=True)
class Classes(Target):
    name: str
    metric: str
    custom: CustomMetric | None
    labels: Sequence[str]
    ordered: bool = False
    costs: Costs | None = None
    threshold: float | None = None
    """None until it is tuned, unless the user fixed it."""
    calibration: Calibration | None = None
    typed: Any = field(default=None, compare=False)
    """A pandas array with a cell of each class, if the data came with types."""

    def encode(self, parsed: pd.Series) -> Array:
        return np.asarray(pd.Index(self.labels).get_indexer(parsed.astype(object)))

    def typed_like(self, cells: pd.Series, y: Array) -> "Classes":
        seen, firsts = np.unique(y, return_index=True)
        typed = cells.array[firsts[seen >= 0]]
        return replace(self, typed=typed) if len(typed) == len(self.labels) else self

    def matrix(self, y: Array) -> Floats:
        classes = np.arange(len(self.labels))
        return np.asarray(y[:, None] == (classes if len(classes) > 2 else 1), np.float32)

    def metric_names(self) -> Sequence[str]:
        names = dict.fromkeys([self.metric, *OF_PROBABILITIES, *OF_CHOICES])
        priced = ["cost"] if self.costs else []
        return [name for name in names if self.ordered or name != "weighted_kappa"] + priced

    def built_in(self, metric: str, y: Array, answers: Answers, weights: Floats) -> Floats:
        if metric in OF_PROBABILITIES:
            return OF_PROBABILITIES[metric](y, answers.predicted, weights)
        if metric == "cost" and self.costs:
            prices = np.array([[0, self.costs.false_positive], [self.costs.false_negative, 0]])
            return mean(prices[y, answers.decided], weights)
        return OF_CHOICES[metric](confusion(y, answers.decided, len(self.labels), weights))

    def search_score(self, truth: Observed, predicted: Floats) -> float:
        judge = self.tuned(truth, predicted, blended=False) if self.metric in OF_CHOICES else self
        return judge.value(truth, judge.answer(predicted))

    def blending(
        self, truth: Observed, predictions: Sequence[Floats]
    ) -> tuple[Floats, Callable[[Floats], Floats]]:
        # Log loss whatever the metric: it is smooth, so weights fitted to it overfit the least.
        rows, weights = np.arange(len(truth.y)), truth.weights.astype(np.float32)
        given = np.array([shares[rows, truth.y] for shares in predictions], np.float32)
        return given, lambda mixed: -np.log(mixed) * weights

    def tuned(self, truth: Observed, predicted: Floats, *, blended: bool) -> "Classes":
        tuned = self
        if blended:
            fitted = Calibration.fit(logits_of(predicted), truth.y, truth.weights, BLEND_FIRMNESS)
            tuned = replace(tuned, calibration=fitted)
        if len(self.labels) == 2 and self.threshold is None:
            scores = tuned.answer(predicted).predicted[:, 1]
            cut = best_threshold(truth, scores, OF_CHOICES.get(self.metric, kappa))
            tuned = replace(tuned, threshold=cut)
        return tuned

    def answer(self, predicted: Floats) -> Answers:
        shares = self.calibration(logits_of(predicted)) if self.calibration else predicted
        if self.threshold is None:
            return Answers(shares, shares.argmax(axis=1))
        return Answers(shares, (shares[:, 1] >= self.threshold).astype(int))

    def translated(self, answers: Answers, source: Target) -> Answers:
        theirs = pd.Index(source.labels).get_indexer(self.labels)
        shares = np.where(theirs < 0, FLOOR, answers.predicted[:, theirs])
        shares /= shares.sum(axis=1, keepdims=True)
        chosen = pd.Index(self.labels).get_indexer(source.labels)[answers.decided]
        return Answers(shares, np.where(chosen < 0, shares.argmax(axis=1), chosen))

    def frame(self, answers: Answers) -> pd.DataFrame:
        names = [f"probability_{label}" for label in self.labels]
        shares = dict(zip(names, answers.predicted.T, strict=True))
        labels = self._native if self.typed is None else self.typed
        return pd.DataFrame({"prediction": labels[answers.decided], **shares})

    def exhibits(self, truth: Observed, answers: Answers) -> list[Exhibit]:
        return class_exhibits(self.labels, truth, answers, self.threshold or 0.5)

    def notes(self) -> list[Note]:
        if self.threshold is None:
            return []
        cut = f"predicted from a probability of {self.threshold:.3g}"
        return [Note(f"The positive class is {self.labels[1]!r}, {cut}.")]

    @cached_property
    def _native(self) -> Array:
        """Labels as booleans or whole numbers if they are written the same that way."""
        if set(self.labels) == {"False", "True"}:
            return np.array([label == "True" for label in self.labels])
        if all(_is_whole(label) for label in self.labels):
            return np.array([int(label) for label in self.labels])
        return np.array(self.labels, object)


def _is_whole(label: str) -> bool:
    return label.removeprefix("-").isdecimal() and len(label) < 19 and str(int(label)) == label
