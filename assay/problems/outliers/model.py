"""Detectors on one scale, their blend, and the model that flags new rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.algorithms.outliers.base import Detector, Rows, Scorer
from assay.arrays import Array, Floats
from assay.data.cells import Cells
from assay.estimators.robust import centre_and_spread
from assay.problems.outliers.reasons import Reasons
from assay.problems.unlabelled.coordinates import Coordinates
from assay.problems.unlabelled.model import BatchedModel
from assay.problems.unlabelled.table import Unlabelled

DECIMALS = 6


@dataclass(frozen=True, eq=False)
class Calibrated:
    """A detector's score, in robust standard deviations above that of a typical training row."""

    detector: Detector
    scorer: Scorer
    centre: float
    spread: float

    @classmethod
    def of(cls, detector: Detector, scorer: Scorer, scores: Floats) -> "Calibrated":
        centre, spread = centre_and_spread(scores[:, None])
        # Where most rows are alike, their spread says nothing of how far the rest should lie.
        least = max(detector.least_spread, float(np.ptp(np.quantile(scores, [0.05, 0.95]))) / 50)
        return cls(detector, scorer, float(centre[0]), max(float(spread[0]), least))

    def scale(self, scores: Floats) -> Floats:
        return (scores - self.centre) / self.spread

    def __call__(self, rows: Rows) -> Floats:
        return self.scale(self.scorer(self.detector.view(rows)))


def blended(scores: Sequence[Floats]) -> Floats:
    """The mean of each row's two highest scores.

    A row is often strange in one way only, which a mean of all would dilute; and the highest
    alone would pass on every detector's false alarms.
    """
    return np.asarray(np.sort(scores, axis=0)[-2:].mean(axis=0))


@dataclass(frozen=True, eq=False)
class Panel:
    coordinates: Coordinates
    members: Sequence[Calibrated]

    def __call__(self, cells: Cells) -> Floats:
        """Rounded, or the last bits, which vary with the batch, could tip a row over the line."""
        rows = Rows(self.coordinates(cells), cells.codes)
        return blended([member(rows) for member in self.members]).round(DECIMALS)


class OutlierModel(BatchedModel):
    outputs = ("score", "outlier", "reasons")

    def __init__(self, table: Unlabelled, panel: Panel, threshold: float, reasons: Reasons) -> None:
        super().__init__(table.layout, table.echoed)
        self.panel, self.threshold, self.reasons = panel, threshold, reasons

    def describe(self, cells: Cells) -> pd.DataFrame:
        scores = self.panel(cells)
        return self.frame(scores, self.reasons(cells[scores > self.threshold]))

    def frame(self, scores: Floats, reasons: Array) -> pd.DataFrame:
        """`reasons` are those of the flagged rows."""
        flagged, texts = scores > self.threshold, np.full(len(scores), "", object)
        texts[flagged] = reasons
        return pd.DataFrame({"score": scores, "outlier": flagged, "reasons": texts})
